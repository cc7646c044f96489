"""Tell one file's format from its content, and hand it to that format's reader."""

import re
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.readers.annotated import read_hdf5
from pairloom.data.readers.arrays import array_dataset
from pairloom.data.readers.decimals import with_decimal_marks
from pairloom.data.readers.delimited import read_delimited
from pairloom.data.readers.json_tables import read_json
from pairloom.data.readers.matrices import load_archive, load_array
from pairloom.data.readers.opening import explained
from pairloom.data.readers.options import ReadOptions
from pairloom.data.readers.records import load_parquet, typed_dataset, with_range_index
from pairloom.data.readers.sheets import read_sheet
from pairloom.data.readers.sparse_text import read_libsvm, read_matrix_market
from pairloom.data.readers.text_encoding import open_unpacked, read_utf8
from pairloom.data.readers.weka import read_arff
from pairloom.data.readers.workbooks import is_workbook
from pairloom.errors import InputError

FOREIGN = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a single picture",
    b"\xff\xd8\xff": "a single picture",
    b"\x80\x04\x95": "a Python pickle, which is not safe to open",
    b"\x80\x05\x95": "a Python pickle, which is not safe to open",
    b"SQLite format": "a database or a saved project",
}
HDF5 = b"\x89HDF"
LIBSVM_LINE = rb"\s*(#.*\s+)*([-+.\deE]+\s+)+(qid:\d+[ \t]+)?(\d+:[-+.\deE]+[ \t]*)+(#|\r|\n|$)"


def _start(path: Path) -> bytes:
    with explained(path.name, "a file"), path.open("rb") as file:
        return file.read(16)


def is_folder(path: Path) -> bool:
    if path.is_dir():
        return True
    return (
        _start(path).startswith(b"PK\3\4")
        and path.suffix.lower() != ".npz"
        and not is_workbook(path)
    )


def read_file(path: Path, options: ReadOptions) -> Dataset:
    name, start = path.name, _start(path)
    limits.check_limit(name, path.stat().st_size, limits.MAX_BYTES, "bytes")
    if kind := next((kind for magic, kind in FOREIGN.items() if start.startswith(magic)), None):
        raise InputError(f"{name} is {kind}. Use a table, an array, or a ZIP of pictures.")
    if start.startswith(HDF5):
        return read_hdf5(path, options)
    if is_workbook(path):
        return read_sheet(path, options)
    if start.startswith(b"PAR1"):
        with explained(name, "Parquet"), pa.OSFile(str(path)) as file:
            dataset = typed_dataset(name, with_range_index(load_parquet(name, file)), options)
        return with_decimal_marks(dataset, options.decimal, point_is_usual=True)
    if start.startswith(b"\x93NUMPY") or name.lower().endswith(".npy.gz"):
        with explained(name, "an array"), open_unpacked(path) as array:
            return array_dataset(name, {name: load_array(name, array)})
    if path.suffix.lower() == ".npz":
        with explained(name, "arrays"):
            return array_dataset(name, load_archive(name, path))
    with explained(name, "a table"):
        content, notes = read_utf8(path, options.encoding)
        dataset = _read_text(name, content, options)
    return replace(dataset, notes=(*notes, *dataset.notes)) if notes else dataset


def _read_text(name: str, content: bytes, options: ReadOptions) -> Dataset:
    head = content[:1_000_000].lstrip()
    if not head:
        raise InputError(f"{name} is empty.")
    if re.match(rb'(\[\s*)?\{\s*"|\[\s*\[[^\n]*\]\s*\]\s*$', head) or re.search(
        r"json(l|l?\.gz)?$", name.lower()
    ):
        dataset = read_json(name, content, options)
        return with_decimal_marks(dataset, options.decimal, point_is_usual=True)
    if head.startswith(b"%%MatrixMarket"):
        with explained(name, "Matrix Market"):
            return read_matrix_market(name, content.lstrip())
    if re.match(rb"(%.*\s+)*+@relation\s", head, re.IGNORECASE):
        return read_arff(name, content)
    if re.match(LIBSVM_LINE, head):
        with explained(name, "libsvm"):
            return read_libsvm(name, content)
    if re.match(rb"<(!doctype|html|\?xml)", head, re.IGNORECASE):
        raise InputError(f"{name} is a web page or XML, not a table. Save it as CSV or .xlsx.")
    return read_delimited(name, content, options)
