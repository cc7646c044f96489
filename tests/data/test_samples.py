"""No sample is dropped, and no other row becomes one."""

import io

import numpy as np
import openpyxl
import pytest

from pairloom.data import column_numbers

HEADER = ["Sample", "Batch", "Weight", "Glucose", "IL-6"]
UNITS = ["", "", "g", "mmol/L", "pg/mL"]
BLANK = [""] * 5
VALUES = np.random.default_rng(0).uniform(5, 30, (12, 3)).round(2)
STATES = ["AL", "AK", "AZ", "CA", "CO", "FL", "GA", "NY", "OH", "RI", "SC", "SD"]
NAMES = ["Ann", "Bo", "Cy", "Dee", "Eve", "Flo", "Gus", "Hal", "Ivy", "Jo", "Min", "Max"]
IDS = {
    "codes": [f"S{row:03}" for row in range(12)],
    "padded": [f"{row + 1:04}" for row in range(12)],
    "spaced": [f"Mouse {row}" for row in range(12)],
    "states": STATES,
    "names": NAMES,
}


def statistic(label, values, *start):
    return [*(start or (label, "")), *np.round(values, 2).tolist()]


MEAN, SD = statistic("Mean", VALUES.mean(0)), statistic("SD", VALUES.std(0, ddof=1))
ABOVE = {
    "nothing": [],
    "units": [UNITS],
    "blank, units": [BLANK, UNITS],
    "units, blank": [UNITS, BLANK],
    "labelled units": [["Units", "", "(g)", "(mmol/L)", "-"]],
    "no units": [["", "", "-", "-", "-"]],
    "one unit": [["", "", "", "mg/dL", ""]],
    "same units": [["", "", "mm", "mm", "mm"]],
    "method, units": [["", "", "scale", "strip", "ELISA"], UNITS],
}
BELOW = {
    "nothing": [],
    "mean and sd": [MEAN, SD],
    "set off": [BLANK, ["Mean", "", 1, 2, 3], ["SEM", "", 1, 2, 3], ["n", "", 12, 12, 12]],
    "sd alone": [SD],
    "second column": [statistic("", VALUES.sum(0), "", "Total")],
    "no label": [statistic("", VALUES.sum(0))],
    "as text": [["Mean ± SD", "", "1 ± 2", "3 ± 4", "5 ± 6"]],
    "footnote": [["* measured twice", "", "", "", ""]],
    "legend": [BLANK, ["n.d.", "not detected", "", "", ""], ["Source: core lab", "", "", "", ""]],
    "both": [MEAN, BLANK, ["All values were checked by two people", "", "", "", ""]],
}


def samples(ids):
    return [[id, f"B{row % 2}", *VALUES[row].tolist()] for row, id in enumerate(ids)]


@pytest.fixture(params=["csv", "xlsx"])
def table(request, read):
    def table(rows, **options):
        if request.param == "csv":
            return read("\n".join(",".join(map(str, row)) for row in rows), **options)
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        book.save(file := io.BytesIO())
        return read(file.getvalue(), "book.xlsx", **options)

    return table


@pytest.mark.parametrize("ids", IDS)
def test_rows_around_the_samples_are_not_data(table, ids):
    around = [(rows, []) for rows in ABOVE.values()] + [([UNITS], x) for x in BELOW.values()]
    for above, below in around:
        dataset = table(
            [["Panel", "", "", "", ""], BLANK, HEADER, *above, *samples(IDS[ids]), *below]
        )
        assert list(dataset.table) == HEADER, (above, below)
        assert dataset.table["Sample"].tolist() == IDS[ids], (above, below)


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("above", [[], [UNITS], [BLANK]])
def test_a_sample_without_numbers_is_data_wherever_it_stands(table, ids, above):
    for cells in (["failed"] * 3, ["clotted"] * 3, ["spilt", "redo", ""], ["", "", ""]):
        rows = samples(IDS[ids])
        for row in (0, 5, 11):
            rows[row][1:] = [rows[row][1] if any(cells) else "", *cells]
        dataset = table([HEADER, *above, *rows])
        assert dataset.table["Sample"].tolist() == IDS[ids], cells
        assert bool(dataset.original.units) == (UNITS in above)


def test_the_header_row_can_be_given_and_the_units_are_still_found(table):
    dataset = table([HEADER, UNITS, *samples(STATES)], header_row=1)
    assert dataset.n_rows == 12
    assert dataset.original.units == {"Weight": "g", "Glucose": "mmol/L", "IL-6": "pg/mL"}


def test_a_last_id_that_reads_like_a_statistic_is_data_beside_numbers_alone(table):
    for ids in (STATES, NAMES):
        rows = [[id, *row[2:]] for id, row in zip(ids, samples(ids), strict=True)]
        assert table([["id", "a", "b", "c"], *rows]).table["id"].tolist() == ids
        total = ["Total", *VALUES.sum(0).round(2)]
        assert table([["id", "a", "b", "c"], *rows, total]).table["id"].tolist() == ids


def test_a_category_called_average_is_data(table):
    rows = [[rating, *row] for rating, row in zip(["Good", "Average"] * 6, VALUES, strict=True)]
    assert table([["Rating", "a", "b", "c"], *rows]).n_rows == 12


def test_summaries_between_groups_are_skipped_and_named(table):
    rows = samples(IDS["codes"])
    first, second = (statistic("Subtotal", part.sum(0)) for part in (VALUES[:6], VALUES[6:]))
    dataset = table([HEADER, *rows[:6], first, *rows[6:], second, MEAN])
    assert dataset.table["Sample"].tolist() == IDS["codes"]
    assert "3 summary rows: 'Subtotal" in dataset.notes[0]


def test_a_failed_first_sample_is_not_taken_for_a_missing_header(table):
    rows = [["S000", "B0", "failed", "failed", "failed"], *samples(IDS["codes"])[1:]]
    assert table(rows).table["column 1"].tolist() == IDS["codes"]


def test_rows_that_only_resemble_a_summary_or_a_footnote_are_data(table):
    firms = ["Shell", "Eni", "Total", "Exxon", "Galp"]
    rows = [[firm, *row] for firm, row in zip(firms, VALUES, strict=False)]
    assert table([["firm", "a", "b", "c"], *rows]).n_rows == 5
    for kinds in (["T1", "T2", "N"] * 4, [f"{row}.5%" for row in range(11)] + ["50%"]):
        rows = [[kind, *row] for kind, row in zip(kinds, VALUES, strict=True)]
        assert table([["kind", "a", "b", "c"], *rows]).n_rows == 12
    reviews = [["nice one", 5], ["too slow", 2], ["far longer than any other review was", ""]]
    assert table([["text", "stars"], *reviews]).n_rows == 3


def test_phrases_with_a_number_stay_whole(read):
    lines = ["iphone 12 case", "ps 5 games", "windows 11 update", "xbox 360 pad"]
    assert read("\n".join(lines), "t.txt").table["text"].tolist() == lines


def test_a_footnote_may_hold_the_separator(read):
    text = "id,a,b\nS1,1,2\nS2,3,4\nS3,5,6\n\nSource: our lab, 2024\n"
    assert read(text).table["id"].tolist() == ["S1", "S2", "S3"]


@pytest.mark.parametrize(
    "types", ["c\tc\td\n\t\tclass", "continuous\tcontinuous\tdiscrete\n\tmeta\t", "c\tc\t0 1\n\t\t"]
)
def test_oranges_type_rows_are_not_data(read, types):
    dataset = read(f"a\tb\tkind\n{types}\n1.5\t2\t0\n2.5\t3\t1\n3.5\t4\t1\n", "t.tab")
    assert column_numbers(dataset, "a").tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    ("text", "columns", "last"),
    [
        ('"a" "b"\n"1" 1.5 2\n"2" 2.5 NA\n"3" 3.5 4\n', ["column 1", "a", "b"], ["3", "3.5", "4"]),
        ('"a b" "c"\n"x, y" 1\n"z, w" 2\n"v, u" 3\n', ["a b", "c"], ["v, u", "3"]),
        ("id x kind\nA 1.5 p\nB 2.5 q\nC 3.5 p\n", ["id", "x", "kind"], ["C", "3.5", "p"]),
        ("AB_1  0.4  cp\nC_2   0.1  im\nD_3   0.5  cp\n", None, ["D_3", "0.5", "cp"]),
        ("address\n12 High Street\n3 Mill Lane\n9 Oak Road\n", ["address"], ["9 Oak Road"]),
    ],
)
def test_columns_may_be_set_apart_by_spaces(read, text, columns, last):
    table = read(text, "t.txt").table
    assert (len(table), table.iloc[-1].tolist()) == (3, last)
    assert columns in (None, list(table))


def test_merged_cells_hold_for_each_of_their_rows(read):
    book = openpyxl.Workbook()
    rows = [["Site", "Size", None], [None, "Length", "Width"]]
    for row in [*rows, ["North", 1, 2], [None, 3, 4], ["South", 5, 6], [None, 7, 8], [None, 9, 1]]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:C1", "A3:A4", "A5:A6"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    table = read(file.getvalue(), "book.xlsx").table
    assert list(table) == ["Site", "Length", "Width"]
    assert table["Site"].tolist() == ["North", "North", "South", "South", ""]


@pytest.mark.parametrize("ids", [IDS["codes"], STATES, NAMES])
@pytest.mark.parametrize(
    "closing",
    [
        {"Итого": VALUES.sum(0)},
        {"Media": VALUES.mean(0), "Desv. est.": VALUES.std(0, ddof=1)},
        {"Mittelwert": VALUES.mean(0), "Stabw": VALUES.std(0, ddof=1)},
        {"Mean": VALUES.mean(0), "95% CI": VALUES.std(0) * 0.6, "Range": np.ptp(VALUES, axis=0)},
        {"": VALUES.mean(0), " ": VALUES.std(0, ddof=1)},
    ],
)
def test_closing_statistics_are_known_by_their_figures_in_any_language(table, ids, closing):
    rows = [[id, *row] for id, row in zip(ids, VALUES.tolist(), strict=True)]
    rows += [[label, *figures.round(3).tolist()] for label, figures in closing.items()]
    assert table([["id", "a", "b", "c"], *rows]).table["id"].tolist() == ids


def test_a_last_sample_that_happens_to_be_average_is_data(table):
    scores = [[1, 5, 2], [5, 1, 4], [2, 4, 3], [4, 2, 3], [3, 3, 3]]
    rows = [[name, *row] for name, row in zip(NAMES, scores, strict=False)]
    assert table([["who", "a", "b", "c"], *rows]).n_rows == 5
    sum_by_chance = zip(NAMES, [3, 0, 0, 1, 1, 5, 3], strict=False)
    assert table([["who", "a"], *map(list, sum_by_chance)]).n_rows == 7


@pytest.mark.parametrize(
    ("first", "n_rows"),
    [
        (["Zoe", "N/D", "N/D", "N/D"], 13),
        (["Zoe", "(failed)", "(failed)", "(failed)"], 13),
        (["Units", "score", "index", "count"], 12),
        (["text", "numeric", "numeric", "numeric"], 12),
    ],
)
def test_a_failed_sample_is_told_from_units_among_names(table, first, n_rows):
    rows = [[name, *row] for name, row in zip(NAMES, VALUES.tolist(), strict=True)]
    assert table([["who", "a", "b", "c"], first, *rows]).n_rows == n_rows


def test_padded_numbers_before_a_tab_are_columns(read):
    lines = [f'{a:.2f}   {b:.2f}   {c:.2f}\t"ford pinto"' for a, b, c in VALUES]
    assert read("\n".join(lines), "cars.data").table.shape == (12, 4)


def test_the_header_of_numpy_savetxt_names_the_columns(read):
    text = io.StringIO()
    np.savetxt(text, VALUES, header="a b c")
    table = read(text.getvalue(), "t.txt").table
    assert (list(table), len(table)) == (["a", "b", "c"], 12)
