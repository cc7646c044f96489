"""A lab's workbook, with each kind of cell that an export could change."""

import datetime

import numpy as np
import openpyxl

HEADER = ["Sample ID", "Collected", "Genotype", "Weight", "Insulin", "Viability", "Fasted", "Note"]
UNITS = [None, None, None, "g", "µU/mL", "%"]
FIRST_ROW, N_SAMPLES = 5, 30


def lab_workbook(path):
    random = np.random.default_rng(0)
    book = openpyxl.Workbook()
    book.active.append(["Spin for 10 min", datetime.time(9, 30), datetime.timedelta(hours=30)])
    sheet = book.create_sheet("Plasma")
    for row in (["Plasma panel – spring"], [], HEADER, UNITS):
        sheet.append(row)
    sheet.merge_cells("A1:D1")
    for row in range(N_SAMPLES):
        weight, insulin = (random.normal(size=2) + 10 * (row % 3 + 1)).round(2).tolist()
        day = datetime.datetime(2026, 3, row + 1)
        cells = [row + 1, day, ["+/+", "+/-", "-/-"][row % 3], weight, insulin]
        sheet.append(
            [*cells, (700 + 7 * row) / 1000, row % 2 == 0, ["007", None, "- low"][row % 3]]
        )
        for column, code in ((1, "0000"), (2, "dd/mm/yyyy"), (6, "0.0%")):
            sheet.cell(FIRST_ROW + row, column).number_format = code
    sheet.cell(FIRST_ROW + 4, 5, "<0.5")
    sheet.cell(FIRST_ROW + 1, 8, "=1+1").data_type = "s"
    for row in ([], ["Mean", None, None, 20, 20.5], ["* fasted overnight"]):
        sheet.append(row)
    book.active["A2"] = datetime.datetime(2026, 1, 2)
    book.active["A2"].number_format = "mm-dd-yy"
    book.active["B2"] = "<r>a & b</r>"
    book.save(path)
    return path


def assert_given_back(original, exported):
    """Every cell is where it was, with its value, type and format. Return the added columns."""
    before, after = openpyxl.load_workbook(original), openpyxl.load_workbook(exported)
    assert after.sheetnames == before.sheetnames
    for sheet in before:
        assert after[sheet.title].merged_cells.ranges == sheet.merged_cells.ranges
        for cell in (cell for row in sheet for cell in row):
            ours, theirs = (
                (each.value, type(each.value), each.data_type, each.number_format)
                for each in (after[sheet.title][cell.coordinate], cell)
            )
            assert ours == theirs, (cell.coordinate, ours, theirs)
    added = after.active.iter_cols(before[after.active.title].max_column + 1, values_only=True)
    return [list(column) for column in added]
