import numpy as np
import pandas as pd

from pairloom.data import Dataset, Role, Schema, load_example
from pairloom.insight.row_cards import compare_rows, find_rows, row_card
from pairloom.project import Project


def project_of(columns, **options):
    table = pd.DataFrame({name: cells for name, (_, cells) in columns.items()})
    schema = Schema({name: role for name, (role, _) in columns.items()})
    return Project.in_memory(Dataset("table", table, **options), schema, 2)


def test_the_known_label_is_not_shown(birds):
    card = row_card(birds, 31)
    assert (card.id, card.image, card.text) == ("b31", None, None)
    assert [column for column, _ in card.fields] == ["mass (g)", "wing", "home", "visit"]
    assert "species" not in [each.column for each in compare_rows(birds, 0, 89)]


def test_values_stay_as_typed_and_a_name_leads():
    project = project_of(
        {
            "dose": (Role.NUMBER, ["1.50", "", "007"]),
            "stored": (Role.NUMBER, np.array([0.1, np.nan, 2], dtype=np.float32)),
            "message": (Role.TEXT, ["<b>hi</b>", "", "bye"]),
            "name": (Role.DISPLAY, ["Alpha", "Beta", "Gamma"]),
        }
    )
    assert row_card(project, 0).fields == [("name", "Alpha"), ("dose", "1.50"), ("stored", "0.1")]
    assert row_card(project, 0).text == "<b>hi</b>"
    assert (row_card(project, 1).fields, row_card(project, 1).text) == ([("name", "Beta")], None)


def test_a_wide_row_leads_with_its_unusual_value():
    values = np.random.default_rng(0).normal(size=(50, 30))
    values[7, 21] = -9
    project = project_of({f"gene{at}": (Role.NUMBER, values[:, at]) for at in range(30)})
    assert row_card(project, 7).fields[0] == ("gene21", "-9")


def test_differences_are_ranked_by_spread_and_not_by_units():
    project = project_of(
        {
            "grams": (Role.NUMBER, ["5000", "5100", "1000", "9000"]),
            "metres": (Role.NUMBER, ["0,100", "1,900", "1", "1,1"]),
            "gap": (Role.NUMBER, ["1", "n.d.", "2", "3"]),
            "site": (Role.CATEGORY, ["North", "north", "South", "South"]),
        },
        decimal_comma=("metres",),
    )
    found = compare_rows(project, 0, 1)
    assert [each[:3] for each in found[:2]] == [
        ("metres", "0,100", "1,900"),
        ("grams", "5000", "5100"),
    ]
    assert 1 >= found[0].size > 0.9 > 0.05 > found[1].size > 0
    assert [each.size for each in found[2:]] == [0, 0]


def test_pixels_become_a_picture():
    card = row_card(Project.in_memory(*load_example("digits"), 10), 0)
    assert card.image.startswith(b"\x89PNG")


def test_search_is_literal_and_puts_the_exact_id_first():
    project = project_of(
        {
            "id": (Role.ID, ["17", "007", "7", "x"]),
            "text": (Role.TEXT, ["a.c", "abc (", "ÉCOLE", "route 7"]),
        }
    )
    found = {query: find_rows(project, query).tolist() for query in (" 7", "A.C", "(", "école", "")}
    assert found == {" 7": [2, 0, 1, 3], "A.C": [0], "(": [1], "école": [2], "": []}


def test_numbers_typed_with_units_are_compared():
    project = project_of(
        {
            "mass": (Role.NUMBER, ["5 g", "6 g", "90 g"]),
            "length": (Role.NUMBER, ["1 mm", "9 mm", "5 mm"]),
        }
    )
    assert compare_rows(project, 0, 1)[0][:3] == ("length", "1 mm", "9 mm")


def test_stored_floats_are_shown_without_their_noise():
    stored = np.array([0.016105838, 3477, 3477.1, 1.23456e-19], np.float32)
    project = project_of({"x": (Role.NUMBER, stored)})
    shown = [row_card(project, row).fields[0][1] for row in range(4)]
    assert shown == ["0.01611", "3477", "3477.1", "1.235e-19"]
