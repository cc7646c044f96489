import contextlib
import datetime
import gzip
import io
import json
import random
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from pairloom.data import (
    Role,
    build_features,
    column_numbers,
    column_text,
    guess_schema,
    limits,
    pack,
    read_dataset,
    sheet_names,
    unpack,
)
from pairloom.errors import InputError

RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.normal(size=(12, 6)).astype(np.float32)
TABLE = pd.DataFrame(
    {
        "id": [f"{row:03}" for row in range(12)],
        "x": RANDOM.normal(size=12).round(4),
        "kind": list("ab") * 6,
    }
)
ARFF = "%\n@relation r\n@attribute id string\n@attribute x real\n@attribute kind {a,b}\n@data\n"


def written(write, *args, **options):
    file = io.BytesIO()
    write(file, *args, **options)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


TABLES = {
    "t.csv": TABLE.to_csv(index=False).encode(),
    "t.tsv.gz": gzip.compress(TABLE.to_csv(index=False, sep="\t").encode()),
    "t.parquet": written(TABLE.to_parquet),
    "t.jsonl": TABLE.to_json(orient="records", lines=True).encode(),
    "t.json": TABLE.to_json(orient="records", indent=1).encode(),
    "t.arff": (ARFF + TABLE.to_csv(index=False, header=False)).encode(),
    "t.xlsx": workbook(data=[["Title"], [], list(TABLE), *TABLE.to_numpy().tolist()]),
}
WITH_VECTORS = TABLE.assign(v=VECTORS.tolist())
MATRICES = {
    "v.npy": written(np.save, VECTORS),
    "big-endian.npy": written(np.save, np.asfortranarray(VECTORS.astype(">f8"))),
    "v.npz": written(np.savez, ids=TABLE["id"].to_numpy(str), embeddings=VECTORS),
    "csr.npz": written(sparse.save_npz, sparse.csr_array(VECTORS)),
    "csc.npz": written(sparse.save_npz, sparse.csc_matrix(VECTORS)),
    "coo.npz": written(sparse.save_npz, sparse.coo_array(VECTORS)),
    "v.parquet": written(WITH_VECTORS.to_parquet),
    "v.jsonl": WITH_VECTORS.to_json(orient="records", lines=True).encode(),
    "v.csv": WITH_VECTORS.to_csv(index=False).encode(),
    "printed.csv": TABLE.assign(v=list(VECTORS)).to_csv(index=False).encode(),
}
LIBSVM = written(
    lambda file: dump_svmlight_file(VECTORS, np.arange(12) % 2, file, zero_based=False)
)


@pytest.mark.parametrize("name", TABLES)
def test_every_table_format_gives_the_same_table_and_survives_packing(read, name):
    dataset = unpack(pack(read(TABLES[name], name)), {})
    assert column_text(dataset, "id").tolist() == TABLE["id"].tolist()
    np.testing.assert_array_equal(column_numbers(dataset, "x"), TABLE["x"])
    assert guess_schema(dataset).roles == {"id": Role.ID, "x": Role.NUMBER, "kind": Role.CATEGORY}


@pytest.mark.parametrize("name", MATRICES)
def test_every_vector_format_gives_the_vectors_as_they_are(read, name):
    dataset = unpack(pack(read(MATRICES[name], name)), {})
    matrix = build_features(dataset, guess_schema(dataset)).matrix
    np.testing.assert_allclose(sparse.csr_array(matrix).toarray(), VECTORS, atol=1e-6)


def test_libsvm_needs_no_file_ending(read):
    dataset = read(LIBSVM, "scaled")
    assert guess_schema(dataset).label_column == "label"
    np.testing.assert_allclose(dataset.table.iloc[:, :6], VECTORS, atol=1e-6)
    assert read("1 5:1 900:2\n0 7:3\n", "wide").vectors[0, 899] == 2


def test_a_workbook_offers_its_sheets_and_defaults_to_the_largest(read, tmp_path):
    rows = [["id", "day", "x"], [7, datetime.date(2024, 2, 1), 1.234], ["007", None, "2,5"]]
    content = workbook(About=[["Read me"]], Data=rows, Other=[["a"], [1]])
    dataset = read(content, "book.xlsx")
    assert sheet_names(tmp_path / "book.xlsx") == ["About", "Data", "Other"]
    assert dataset.table[["id", "day"]].to_numpy().tolist() == [["7", "2024-02-01"], ["007", ""]]
    assert column_numbers(dataset, "x").tolist() == [1.234, 2.5]
    assert list(read(content, "book.xlsx", sheet="Other").table) == ["a"]
    with pytest.raises(InputError, match="no sheet 'Nope', only 'About', 'Data' and 'Other'"):
        read(content, "book.xlsx", sheet="Nope")


@pytest.mark.parametrize("odd", [None, "n.d."])
def test_json_keeps_long_ids_and_dates_as_typed(read, odd):
    records = [
        {"id": 9007199254740993, "day": "2024-02-01", "x": 1.5},
        {"id": None, "day": None, "x": odd},
    ]
    dataset = read("\n".join(map(json.dumps, records)), "t.jsonl")
    assert dataset.table[["id", "day"]].to_numpy().tolist() == [
        ["9007199254740993", "2024-02-01"],
        ["", ""],
    ]
    np.testing.assert_array_equal(column_numbers(dataset, "x"), [1.5, np.nan])


def test_metadata_must_match_row_for_row_or_by_id(read, tmp_path):
    metadata = tmp_path / "meta.csv"
    TABLE[:11].to_csv(metadata, index=False)
    with pytest.raises(InputError, match=r"v\.npy has 12 rows, but meta\.csv describes 11"):
        read(MATRICES["v.npy"], "v.npy", metadata=metadata)
    TABLE.assign(kind="two\nlines").to_csv(metadata, index=False)
    assert read(MATRICES["v.npy"], "v.npy", metadata=metadata).table.shape == (12, 3)
    TABLE[::-1].rename(columns={"id": "ids"}).to_csv(metadata, index=False)
    joined = read(MATRICES["v.npz"], "v.npz", metadata=metadata)
    np.testing.assert_array_equal(column_numbers(joined, "x"), TABLE["x"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.npy", written(np.save, np.array([{}], object)), "pickled"),
        ("v.npy", written(np.save, np.array([[1, 2], [3, np.inf]])), "row 2: .* infinite"),
        ("v.jsonl", '{"v": [1, 2]}\n{"v": [1, 2, 3]}\n{"v": [3, 4]}', "row 2: .* has 3 numbers"),
        ("v.csv", 'id,v\na,"[1. 2. ... 3. 4.]"\n', "cut short"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 2: not valid JSON"),
        ("t.arff", ARFF + "a,1,c\n", "line 7"),
        (
            "v.npz",
            written(np.savez, data=[1.0], indices=[9], indptr=[0, 1], shape=[1, 2]),
            "indices",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_bad_files_are_named_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(content, name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv.*No such file"):
        read_dataset(tmp_path / "gone.csv")


@pytest.mark.parametrize("name", [*TABLES, *MATRICES, "libsvm"])
def test_a_damaged_file_gives_a_result_or_a_message_that_names_it(read, name):
    draw = random.Random(name)
    for _ in range(4):
        content = bytearray((TABLES | MATRICES).get(name, LIBSVM))
        at = draw.randrange(len(content))
        content[at : at + draw.choice([1, 9, len(content)])] = draw.randbytes(draw.randrange(2))
        try:
            dataset = read(bytes(content), name)
            matrix = build_features(dataset, guess_schema(dataset)).matrix
        except InputError as error:
            assert name in str(error)
        else:
            assert matrix.shape[0] == dataset.n_rows


@contextlib.contextmanager
def refused_cheaply(message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"too large.*{message}"):
            yield
        assert tracemalloc.get_traced_memory()[1] < 25_000_000
    finally:
        tracemalloc.stop()


def test_packed_files_are_measured_before_they_are_kept(read, make_zip, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 40_000_000)
    packed = gzip.compress(b"0" * 1_000_000) * 60
    with refused_cheaply("once unpacked"):
        read(packed, "t.csv.gz")
    archive = make_zip({"a.png": b"0" * 41_000_000})
    with refused_cheaply("once unpacked"):
        read_dataset(archive)
    parquet = written(pd.DataFrame({"a": ["x" * 10_000] * 5000}).to_parquet)
    with refused_cheaply("once unpacked"):
        read(parquet, "t.parquet")


@pytest.mark.parametrize(
    ("line", "unit"), [(b"1,2\n", "rows"), (b"1," * 999 + b"1\n", "cells"), (b"1", "one line")]
)
def test_an_oversized_gzip_is_refused_before_it_is_held(read, monkeypatch, line, unit):
    monkeypatch.setattr(limits, "MAX_CELLS", 20_000_000)
    monkeypatch.setattr(limits, "MAX_LOOSE_BYTES", 40_000_000)
    packed = gzip.compress(line * (4_000_000 // len(line))) * 50
    with refused_cheaply(unit):
        read(packed, "t.csv.gz")


def test_stated_sizes_are_checked_before_room_is_made(read):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    with refused_cheaply("cells"):
        read(written(np.lib.format.write_array_header_1_0, header), "v.npy")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    content = written(book.save)
    with refused_cheaply("row 1,048,576 and column XFD"):
        read(content, "t.xlsx")
    with refused_cheaply("columns"):
        read("1 2000000000:1\n", "libsvm")


def test_rows_and_columns_are_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    for name, content in (TABLES | MATRICES).items():
        with pytest.raises(InputError, match="rows; the limit is 10"):
            read(content, name)
    with pytest.raises(InputError, match="20,001 columns; the limit is 20,000"):
        read(("a," * 20_000 + "a\n") * 2)
