import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

from pairloom.errors import InputError
from pairloom.exchange.formats import FORMATS, pair_file
from pairloom.exchange.from_column import links_from_column
from pairloom.exchange.importing import (
    Import,
    IndexBaseError,
    draft_of,
    match,
    possible_bases,
    read_pairs,
)
from pairloom.exchange.tables import csv_bytes

FIVE = pd.DataFrame({"id": list("abcde"), "x": [0, 1, 8, 9, 9], "y": [0, 1, 0, 1, 2]})
BANNER = "%%MatrixMarket matrix coordinate"


@pytest.fixture
def read(tmp_path, project_of):
    def run(content, name="pairs.txt", base=None, table=FIVE):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return match(*read_pairs(path), project_of(table).source, base)

    return run


def ends(found):
    return [f"{link.a}{'=' if link.same else '|'}{link.b}" for link in found.links]


@pytest.mark.parametrize(
    "content",
    [
        "id_a,id_b,type\na,b,must_link\na,c,cannot_link",
        "\ufeffID A;ID B;Type\r\n a ;b;Must-link\r\n\r\na;c;Cannot link\r\n",
        "My pairs\n\ntype\tid_b\tid_a\nML\tb\ta\nCL\tc\ta\n",
        "id_a,id_b,type\na,b,1\na,c,-1\n".encode("utf-16"),
        "row_a,row_b,type\n0.0,1E+00,same\n0,2,different\n",
        "row_a,row_b,type\n1,2,must_link\n1,3,cannot_link\n5,5,must_link\n",
        "# from NumPy\n0.000e+00 1.000e+00 1.000e+00\n0.000e+00 2.000e+00 -1.000e+00\n",
        "0\t1\t+1\r\n\r\n0\t2\t-1\r\n".encode("utf-16"),
        "0, 1, 1\n1, 0, 1\n0, 2, -1\n2, 0, -1\n",
        '\ufeff {"cl": [[0, 2]], "ml": [[0.0, 1.0], [3, 3]]}',
        f"{BANNER} real general\r\n5 5 5\r\n1 2 1.0\r\n2 1 1.0\r\n1 3 -1\r\n3 1 -1\r\n4 4 1",
    ],
)
def test_files_as_people_save_them(content, read):
    found = read(content)
    assert ends(found) == ["a=b", "a|c"]
    assert not any(link.confirmed for link in found.links)


def test_a_workbook_of_pairs(read, tmp_path):
    pd.DataFrame({"id_a": ["a"], "id_b": ["e"], "type": ["cannot_link"]}).to_excel(
        tmp_path / "saved.xlsx", index=False
    )
    assert ends(read((tmp_path / "saved.xlsx").read_bytes(), "pairs.xlsx")) == ["a|e"]


def test_files_written_by_r_take_their_kind_from_their_names(read):
    assert ends(read('"","V1","V2"\n"1",1,2\n"2",3,4\n', "mustLink.csv")) == ["a=b", "c=d"]
    assert ends(read('"V1","V2"\n1,3\n', "cantLink.csv")) == ["a|c"]


def test_a_pair_listed_twice_is_confirmed(read):
    assert [link.confirmed for link in read("0 1 1\n0 2 -1\n0 1 1\n").links] == [True, False]


def test_soft_pairs_are_mentioned(read):
    assert "Soft pairs" in read('{"ml": [[0, 1]], "sml": [[1, 2]]}').notes[0]


def test_a_format_is_taken_at_its_word_while_the_other_base_stays_open(read, tmp_path, project_of):
    assert ends(read("1 2 1\n")) == ["b=c"]
    assert possible_bases(*read_pairs(tmp_path / "pairs.txt"), project_of(FIVE).source) == [0, 1]
    assert ends(read("1 2 1\n", base=1)) == ["a=b"]


@pytest.mark.parametrize(
    ("content", "name", "base", "expected"),
    [
        ("1 5 1\n", "pairs.txt", 1, "a=e"),
        ("i,j,type\n1,2,must_link\n", "pairs.csv", 0, "b=c"),
        ("V1,V2\n0,2\n", "must_link.csv", 0, "a=c"),
        ("1 2\n", "cannot.txt", 1, "a|b"),
    ],
)
def test_a_doubtful_base_is_asked_for(content, name, base, expected, read):
    with pytest.raises(IndexBaseError, match=name):
        read(content, name)
    assert ends(read(content, name, base)) == [expected]


def test_an_id_0_is_not_read_against_rows_numbered_from_1(read):
    content, table = "id_a,id_b,type\n0,1,must_link\n2,3,must_link\n", FIVE[["x", "y"]]
    with pytest.raises(IndexBaseError, match="count from 0"):
        read(content, table=table)
    assert ends(read(content, base=0, table=table)) == ["1=2", "3=4"]


def test_every_unmatched_id_is_named_and_its_pair_kept(read):
    found = read("id_a,id_b,type\na,b,ml\na,007,cl\nA,zz,ml\nzz,b,cl\n")
    assert found.unmatched == ["007", "A", "zz"]
    assert len(found.links) == 4


def test_an_id_saved_as_a_float_matches_unless_that_spelling_is_an_id_too(read):
    table = FIVE.assign(id=["12", "13", "13.0", "007", "e"])
    found = read("id_a,id_b,type\n12.0,13.0,ml\n12,7,cl\n", table=table)
    assert (ends(found), found.unmatched) == (["12=13.0", "12|7"], ["7"])


def test_ids_match_data_that_went_through_our_own_csv(blobs, project_of, exported, tmp_path):
    (tmp_path / "rows.csv").write_bytes(csv_bytes(blobs.drop(index=10)))
    again = project_of(pd.read_csv(tmp_path / "rows.csv", dtype=str, keep_default_na=False))
    found = match(*read_pairs(*exported(project_of(blobs, [(9, 11, False)]), "csv")), again.source)
    assert ends(found) == ["'=1+1|'@home"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0 1 1\n0 2 0\n", "line 2: expected two row numbers, then 1"),
        ("0 1 1\n\n0 -2 1\n", "line 3"),
        ("0 1.5 1\n", "line 1"),
        ("0 9 1\n", "names rows 0 to 9, but the data has 5 rows"),
        ("0 5 1\n", "names rows 0 to 5"),
        ("id_a,id_b,type\na,b,maybe\n", "pair 1, column 'type': expected must_link"),
        ("id_a,id_b,type\na,b,ml\n,b,ml\n", "pair 2, column 'id_a': expected an id"),
        ("id_a,id_b,type\nq,r,ml\n", "no pair matches.*'q' and 'r'"),
        ("x,y\n1,2\n", "expected the columns id_a, id_b and type"),
        ('{"ml": [[0, 1]', "not valid JSON.*line 1"),
        ('{"ml": [[0, true]]}', 'entry 1 of "ml"'),
        ('{"ml": 3}', "should be a list"),
        ("[" * 100_000, "not valid JSON"),
        ('{"list_of_added_constraints": [{"data_ID1": "a"}]}', "constraint 1"),
        (f"{BANNER} integer general\n4 4 1\n1 2 1\n", "is for 4 rows; the data has 5"),
        (f"{BANNER} real general\n5 5 1\n1 2 0.5\n", "row 1, column 2.*0.5"),
        (f"{BANNER} real general\n5 5 99999999999\n", "too many"),
        (b"id_a,id_b,type\na\x00,b,ml\n", "is not text.*another encoding. Save it again"),
        (gzip.compress(b"0 1 1\n", mtime=0), "gzipped"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_the_file_the_place_and_the_cause(content, message, read):
    with pytest.raises(InputError, match=rf"^pairs\.txt.*{message}"):
        read(content)


def test_limits(read, tmp_path, monkeypatch):
    monkeypatch.setattr(pair_file, "MAX_PAIRS", 10)
    monkeypatch.setattr(pair_file, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="11 pairs; the limit is 10"):
        read("0 1 1\n" * 11)
    with pytest.raises(InputError, match="1,200 bytes; the limit is 1,000"):
        read("0 1 1\n" * 200)
    with zipfile.ZipFile(tmp_path / "small.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("pairs.txt", " " * 5000)
    with pytest.raises(InputError, match="once unpacked, is too large"):
        read_pairs(tmp_path / "small.zip")


@pytest.mark.parametrize(
    ("format", "bundle"), [*((each, False) for each in FORMATS), ("json", True)]
)
def test_a_damaged_file_gives_pairs_or_a_message(format, bundle, project_of, exported):
    project = project_of(FIVE, [(0, 1, True), (2, 3, True), (0, 4, False)], n_clusters=2)
    path = exported(project, format, bundle)[0]
    whole, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for _ in range(30):
        start = rng.integers(len(whole))
        filler = bytes(rng.choice(list(b'09-,. \n"[]{}e\x00\xff'), rng.integers(3)).tolist())
        path.write_bytes(whole[:start] + filler + whole[start + rng.choice([0, 1, 5, 9999]) :])
        try:
            found = [match(file, project.source) for file in read_pairs(path)]
        except InputError as error:
            assert path.name in str(error)
            refused += 1
        else:
            for each in found:
                named = {end for link in each.links for end in (link.a, link.b)}
                assert named - set(project.ids) == set(each.unmatched)
    assert refused


def test_a_contradiction_is_foreseen_then_stored_as_a_conflict(read, project_of):
    project = project_of(FIVE, [(0, 1, True)], n_clusters=2)
    links = read("0 1 1\n1 2 1\n0 2 -1\n3 3 -1\n").links
    draft = draft_of(project, found := Import(links, [], [], []))
    changes = draft.finish()
    chains = [conflict.chain for conflict in draft.new_conflicts()]
    project.commit("bob", "import", changes)
    assert chains == [c.chain for c in project.snapshot().conflicts] == [("a", "b", "c"), ("d",)]
    assert (len(changes), draft_of(project, found).finish()) == (3, [])


def test_pairs_from_a_column_are_stars(project_of):
    table = pd.DataFrame({"id": list("abcdefg"), "x": range(7), "y": 0})
    source = project_of(table.assign(lot=["red", "", "blue", "Red ", "NA", "red", "tan"])).source

    def made(apart):
        return {(x.a, x.b, x.same) for x in links_from_column(source, "lot", apart)}

    stars = {("a", "d", True), ("a", "f", True)}
    assert made(apart=False) == stars
    assert made(apart=True) == stars | {("c", "a", False), ("c", "g", False), ("a", "g", False)}
    with pytest.raises(InputError, match="no two rows share a value"):
        links_from_column(source, "x", apart=False)


def test_a_plain_zip_is_read_file_by_file(tmp_path, project_of, import_into):
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        archive.writestr("study/mustLink.csv", "V1,V2\n1,2\n")
        archive.writestr("study/cantLink.csv", "V1,V2\n1,3\n")
        archive.writestr("__MACOSX/study/._mustLink.csv", b"\0\5")
    assert import_into(project_of(FIVE), [tmp_path / "r.zip"]) == {
        ("a", "b", True),
        ("a", "c", False),
    }
    with zipfile.ZipFile(tmp_path / "r.zip", "a") as archive:
        archive.writestr("older/mustLink.csv", "V1,V2\n2,3\n")
    with pytest.raises(InputError, match="two files named mustLink"):
        read_pairs(tmp_path / "r.zip")
