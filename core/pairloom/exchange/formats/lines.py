"""Bare lines of row numbers: the `copkmeans` and `skquery` formats."""

import re
from typing import Any

import numpy as np
import pandas as pd

from pairloom.data.wording import quoted
from pairloom.errors import InputError
from pairloom.exchange.formats.pair_file import PairFile, check_count, listed_pairs

# `1.0` and `1.000e+00` are how NumPy and spreadsheets save whole numbers.
_NUMBER = r"[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?"
_GAP = r"""[\s,;"']"""
_NUMBERS_ONLY = re.compile(rf"{_GAP}*{_NUMBER}(?:{_GAP}+{_NUMBER})+{_GAP}*")
_SKIPPED = re.compile(rf"{_GAP}*(?:[#%].*)?")


def write_lines(pairs: pd.DataFrame, separator: str) -> bytes:
    """One line of `row row sign` for each pair."""
    lines = zip(pairs.row_a, pairs.row_b, np.where(pairs.same, 1, -1), strict=True)
    return "".join(separator.join(map(str, line)) + "\n" for line in lines).encode()


def starts_with_numbers(text: str) -> bool:
    """Whether `text` has no header: its first real line, if it has one, is all numbers."""
    for line in re.finditer(r"[^\r\n]+", text):
        if not _SKIPPED.fullmatch(line[0]):
            return bool(_NUMBERS_ONLY.fullmatch(line[0]))
    return True


def read_lines(name: str, text: str, same: bool | None) -> PairFile:
    """Read `row row sign` lines, or `row row` lines when the file's name gives `same`."""
    check_count(name, max(text.count("\n"), text.count("\r")) - 1)
    lines = [line for line in enumerate(text.splitlines(), 1) if not _SKIPPED.fullmatch(line[1])]
    found = [_read_line(f"{name}, line {number:,}", line, same) for number, line in lines]
    pairs, first = listed_pairs(name, found), lines[0][1] if lines else ""
    if len(re.findall(_NUMBER, first)) == 2:
        return PairFile(name, "conclust", pairs)
    return PairFile(name, "skquery" if "," in first else "copkmeans", pairs, base=0)


def _read_line(place: str, line: str, same: bool | None) -> tuple[int, int, bool]:
    values = [float(n) for n in re.findall(_NUMBER, line)] if _NUMBERS_ONLY.fullmatch(line) else []
    if len(values) == 2 and same is not None:
        values.append(1 if same else -1)
    if len(values) != 3 or values[2] not in (1, -1) or not all(map(is_row_number, values[:2])):
        raise InputError(
            f"{place}: expected two row numbers, then 1 (must-link) or -1 (cannot-link), "
            f"but found {quoted(line)}."
        )
    return int(values[0]), int(values[1]), values[2] == 1


def is_row_number(value: Any) -> bool:
    """Whether `value` is a whole number that can count rows."""
    return type(value) in (int, float) and 0 <= value < 2**53 and value % 1 == 0
