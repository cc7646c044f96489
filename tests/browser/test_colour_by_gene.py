"""A gene's name can be typed as soon as "A gene…" is chosen."""

from contextlib import closing

from playwright.sync_api import expect

import single_cells
from map_page import MapPage
from pairloom.api.loading import as_dataset
from pairloom.data import guess_schema
from pairloom.project import Library


def test_its_letters_colour_the_map_and_answer_no_question(server, page):
    dataset = as_dataset(single_cells.cells(n_cells=90), {})
    with closing(Library(server.home)) as library:
        project = library.create(dataset, guess_schema(dataset), 3)
        revision = project.revision
        MapPage(page, f"{server.url}/map?project={project.id}")
        page.get_by_label("Colour by").select_option(label="A gene…")
        page.keyboard.type("gene2")  # N is the key of "Not sure"
        expect(page.get_by_role("region", name="Legend")).to_contain_text("GENE2")
        assert project.revision == revision
