"""How much may be read. Each limit is checked before the memory for it is taken."""

from pairloom.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_SPARSE_COLUMNS = 5_000_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_SHEET_BYTES = 1_500_000_000
MAX_BYTES = 4_000_000_000
MAX_LOOSE_BYTES = 300_000_000  # for formats parsed into Python objects, which take far more room
MAX_IMAGES = 1_000_000
MAX_IMAGE_BYTES = 50_000_000
MAX_IMAGE_PIXELS = 50_000_000


def check_limit(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{name} is too large: it has {amount:,} {unit}; the limit is {limit:,}.")


def check_shape(name: str, n_rows: int, n_columns: int) -> None:
    check_limit(name, n_rows, MAX_ROWS, "rows")
    check_limit(name, n_columns, MAX_COLUMNS, "columns")
    check_limit(name, n_rows * n_columns, MAX_CELLS, "cells")
