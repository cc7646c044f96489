import gzip
import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from pairloom.data import (
    AmbiguousFileError,
    build_features,
    column_numbers,
    column_text,
    guess_schema,
    pack,
    unpack,
)

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(12, 2)).round(3), columns=["x", "y"])
IDS = [f"s{row}" for row in range(12)]
ORIENTS = ["columns", "index", "split", "table", "records"]


@pytest.mark.parametrize(
    ("encoding", "header", "words"),
    [
        ("cp1252", "length (µm);temp (°C)", "a b"),
        ("cp1252", "price £;area m²", "a b"),
        ("cp1252", "año;ciudad", "Málaga Coruña León"),
        ("cp1252", "peso;città", "Forlì Cantù Roma"),
        ("cp1252", "x;name", "José Müller Zoë François Søren"),
        ("cp1250", "délka;město", "Plzeň Brno Třebíč Ústí"),
        ("cp1250", "długość;miasto", "Łódź Kraków Gdańsk Poznań"),
        ("cp1250", "x;city", "Wrocław Płock"),
        ("cp1250", "tömeg;város", "Győr Pécs Hódmezővásárhely"),
        ("iso8859-2", "x;miasto", "Łódź Kraków Gdańsk Świdnica"),
        ("iso8859-2", "x;name", "Dvořák Šimek Tomáš"),
        ("cp1250", "x;grad", "Čakovec Šibenik Đakovo"),
        ("cp1251", "вес;город", "Москва Казань"),
        ("cp932", "重さ;都市", "東京 大阪"),
        ("utf-32", "µ;city", "Łódź 東京"),
    ],
)
def test_text_is_right_in_the_encoding_it_was_saved_in(read, encoding, header, words):
    cells = words.split() * 30
    text = header + "".join(f"\n{row},5;{cell}" for row, cell in enumerate(cells))
    table = read(text.encode(encoding)).table
    assert (list(table), table.iloc[:, 1].tolist()) == (header.split(";"), cells)


@pytest.mark.parametrize("orient", ORIENTS)
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("index", [range(12), IDS])
def test_json_is_read_in_each_layout_of_pandas(read, orient, indent, index):
    dataset = read(FRAME.set_axis(index).to_json(orient=orient, indent=indent), "t.json")
    np.testing.assert_array_equal(column_numbers(dataset, "y"), FRAME["y"])
    if index is IDS and orient != "records":
        assert column_text(dataset, "index").tolist() == IDS


@pytest.mark.parametrize(
    "document",
    [FRAME.to_dict("list"), FRAME.to_numpy().tolist(), {"n": 12, "rows": FRAME.to_dict("records")}],
)
def test_json_lists_are_columns_or_rows(read, document):
    np.testing.assert_array_equal(read(json.dumps(document), "export").table, FRAME)


def test_json_dates_in_milliseconds_are_dates(read):
    dataset = read('{"seen": {"0": 1767225600000, "1": null}, "x": {"0": 1, "1": 2}}', "t.json")
    assert dataset.table["seen"].str[:10].tolist() == ["2026-01-01", ""]


def test_json_that_could_lie_either_way_is_asked_about(read):
    wide = pd.DataFrame(RANDOM.normal(size=(12, 20)), IDS).add_prefix("gene").to_json()
    with pytest.raises(AmbiguousFileError, match="--orient"):
        read(wide, "t.json")
    assert read(wide, "t.json", orient="columns").n_rows == 12


def test_arff_declarations_as_people_write_them(read):
    dataset = read(
        "@RELATION two words\n@attribute 'birth date' numeric\n"
        '@attribute "up date" {date, fig}\n@attribute seen DATE "yyyy-MM-dd"\n'
        "  @ATTRIBUTE\tlegs\tINTEGER [0,9] % a count\n@data\n1.5,fig,2026-01-02,29.34\n",
        "t.arff",
    )
    assert dataset.table.to_dict("records") == [
        {"birth date": "1.5", "up date": "fig", "seen": "2026-01-02", "legs": "29.34"}
    ]


@pytest.mark.parametrize("width", [3, 300])
@pytest.mark.parametrize("layout", [np.asarray, sparse.coo_array])
def test_matrix_market(read, width, layout):
    values = RANDOM.integers(0, 3, (9, width)).astype(float)
    scipy.io.mmwrite(file := io.BytesIO(), layout(values))
    dataset = read(gzip.compress(file.getvalue()), "matrix.mtx.gz")
    found = dataset.table.to_numpy() if width == 3 else sparse.csr_array(dataset.vectors).toarray()
    np.testing.assert_array_equal(found, values)


def test_ids_that_parquet_stores_as_a_range_are_a_column(read):
    indexed = FRAME.set_axis(pd.RangeIndex(1001, 1025, 2, name="sample_id"))
    assert read(indexed.to_parquet(), "t").table["sample_id"].tolist() == list(indexed.index)
    assert list(read(FRAME.to_parquet(), "t").table) == ["x", "y"]


@pytest.mark.parametrize("last", [5, 500])
@pytest.mark.parametrize("base", [0, 1])
def test_a_second_libsvm_file_is_numbered_like_the_first(read, last, base):
    first = unpack(pack(read(f"1 {base}:1 2:5\n0 3:2 {last}:4\n0 2:1.5\n", "first")), {})
    features = build_features(first, guess_schema(first))
    second = read("0 2:1.5\n", "second", like=first)
    found, wanted = (sparse.csr_array(x) for x in (features.transform(second), features.matrix))
    np.testing.assert_array_equal(found.toarray(), wanted.toarray()[2:])


@pytest.mark.parametrize(
    "cells",
    [
        ["(18, 40]", "(40, 65]"] * 6,
        ["[0, 10]", "[10, 20]"] * 6,
        ["(255, 0, 0)", "(0, 0, 255)"] * 6,
        [f"({row}.5, 4.{row})" for row in range(12)],
    ],
)
def test_bands_colours_and_places_do_not_replace_the_measurements(read, cells):
    dataset = read(FRAME.assign(band=cells).to_csv(index=False))
    assert dataset.vectors is None and dataset.table["band"].tolist() == cells


@pytest.mark.parametrize("save", ["to_parquet", "to_csv", "to_json"])
def test_with_several_vector_columns_the_user_chooses(read, save):
    title, body = RANDOM.normal(size=(2, 12, 8)).round(3)
    content = getattr(pd.DataFrame({"title": title.tolist(), "body": body.tolist()}), save)()
    with pytest.raises(AmbiguousFileError, match=r"'title' and 'body'.*--vectors"):
        read(content, "t")
    dataset = read(content, "t", vectors="body")
    np.testing.assert_allclose(dataset.vectors, body, atol=1e-6)
    assert json.loads(dataset.table["title"][0]) == title[0].tolist()
    np.testing.assert_array_equal(read(content, "t", like=dataset).vectors, dataset.vectors)


def test_the_next_run_removes_a_killed_upload_but_not_a_live_one(tmp_path):
    script = (
        "from pairloom.data.scratch import scratch_folder; folder = scratch_folder();"
        "open(folder.name + '/data.csv', 'w').close(); print(flush=True); input()"
    )
    options = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "stdin": -1, "stdout": -1}

    def uploading():
        process = subprocess.Popen([sys.executable, "-c", script], **options)
        process.stdout.readline()
        return process

    with uploading() as live, uploading() as killed:
        killed.kill()
        killed.wait()
        assert len(list(tmp_path.rglob("data.csv"))) == 2
        subprocess.run([sys.executable, "-c", script], env=options["env"], input=b"\n", check=True)
        assert len(list(tmp_path.rglob("data.csv"))) == 1
        live.communicate(b"\n")
    assert not list(tmp_path.glob("pairloom*"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_is_read_as_written(read, encoding):
    for first in (0xA1, 0x391, 0x410, 0x905, 0x4E00, 0xAC00, 0x1F600):
        for length in (1, 2, 40, 333, 70_000):
            text = "".join(map(chr, first + RANDOM.integers(0, 12, length)))
            assert read(f"a,b\n1,{text}".encode(encoding)).table["b"][0] == text


def test_json_rows_keep_their_order_when_the_keys_are_sorted(read):
    content = json.dumps(json.loads(FRAME.to_json()), sort_keys=True)
    np.testing.assert_array_equal(read(content, "t.json").table, FRAME)
