"""A cell is shown by the genes that mark it."""

import single_cells
from pairloom.api.loading import as_dataset
from pairloom.data import guess_schema
from pairloom.insight.row_cards import compare_rows, row_card
from pairloom.project import Project


def test_a_card_and_a_comparison_lead_with_each_cells_markers():
    dataset = as_dataset(single_cells.cells(depth=20_000), {})
    project = Project.in_memory(dataset, guess_schema(dataset), 3)
    assert row_card(project, 2).fields[0][0] == "GENE2"
    first, second, *_, last = compare_rows(project, 1, 0)
    assert (first.column, second.column, last.column) == ("GENE1", "GENE0", "total")
    assert float(first.a) > float(first.b) + 3
