import csv
import gzip
import io
import random

import numpy as np
import pytest

from pairloom.data import (
    AmbiguousFileError,
    build_features,
    column_numbers,
    guess_schema,
    read_table,
)
from pairloom.errors import InputError

HEADER = ["id", "size (µm)", "mass", "site", "remark"]
REMARKS = ["", 'a "fine" one', "two\nlines", "this; that, and | more", "=1+1", "“Müller” – 5 €"]


def saved(rows, separator=",", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(30))
def test_however_a_table_is_saved_it_gives_the_same_features(read, seed):
    draw = random.Random(seed)
    sizes = [None if row == 3 else round(draw.gauss(0, 5), 2) for row in range(20)]
    masses = [round(draw.uniform(500, 9000), 1) for _ in sizes]
    sites = [draw.choice(["Zürich", "Genève", "Köln"]) for _ in sizes]
    remarks = [draw.choice(REMARKS) for _ in sizes]

    def rows(mark=".", gap="", pad="", grouping=""):
        def spelled(number):
            text = (
                gap if number is None else f"{number:_}".replace(".", mark).replace("_", grouping)
            )
            return pad + text + pad

        columns = zip(sizes, masses, sites, remarks, strict=True)
        body = [
            [f"{i:03}", spelled(s), spelled(m), pad + p, r]
            for i, (s, m, p, r) in enumerate(columns)
        ]
        return [[name + pad for name in HEADER], *body]

    mark = draw.choice(".,")
    gap = draw.choice(["", "NA", "n/a", "NaN", "null", "-", "#N/A", "?"])
    grouping = draw.choice(["", "\xa0", "'", "," if mark == "." else "."])
    messy = rows(mark, gap, draw.choice(["", " "]), grouping)
    messy.insert(draw.randrange(2, 20), draw.choice([[], [""] * 5]))
    title = draw.choice([[], [["Survey, spring 2024"], []], [["Survey", "", "", "", ""]]])
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = saved(title + messy, draw.choice(",;\t|"), draw.choice(["\n", "\r\n"]), quoting)
    content = text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    found, clean = read(draw.choice([bytes, gzip.compress])(content)), read(saved(rows()))
    assert list(found.table) == HEADER
    assert found.table["remark"].tolist() == remarks
    np.testing.assert_array_equal(column_numbers(found, "size (µm)"), np.array(sizes, float))
    np.testing.assert_array_equal(column_numbers(found, "mass"), masses)
    ours, theirs = (build_features(each, guess_schema(each)).matrix for each in (found, clean))
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("a,b\r1,2\r3,4\r", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("sep=;\na;b\n1;2\n3;4\n", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("Survey, May\n\nid,b\nx,2\ny,4\n", ["id", "b"], [["x", "2"], ["y", "4"]]),
        ("Survey, May, final\nid,b\nx,2\ny,4\n", ["id", "b"], [["x", "2"], ["y", "4"]]),
        ("a,b\n1,2,\n3,4,\n", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("a,b\n1,2\na,b\n3,4\n", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("a  b\n 1  2\n 3  4\n", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("Exported:,3 May\na,b\n1,2\n3,4\n", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("a,b\n1,2\n3,4\nTotal,6\n", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("a,b,c\n1,2,3\n\nSource: our lab\n", ["a", "b", "c"], [["1", "2", "3"]]),
        ("a,b,c\n1,2,3\n,,\nSource: our lab,,\n", ["a", "b", "c"], [["1", "2", "3"]]),
        ('a, b\n1, "x, y"\n2, "z"\n', ["a", "b"], [["1", "x, y"], ["2", "z"]]),
        ("a,a,\n1,2,3\n", ["a", "a (2)", "column 3"], [["1", "2", "3"]]),
        (",text\n0,hi\n1,ho\n", ["column 1", "text"], [["0", "hi"], ["1", "ho"]]),
        (
            "a\tb\nr1\t5\t2\nr2\t3\t4\n",
            ["column 1", "a", "b"],
            [["r1", "5", "2"], ["r2", "3", "4"]],
        ),
        (
            "5.1,3.5,x\n4.9,3.0,y\n",
            ["column 1", "column 2", "column 3"],
            [["5.1", "3.5", "x"], ["4.9", "3.0", "y"]],
        ),
        ("0,1,2\n7,5,9\n4,8,6\n", ["0", "1", "2"], [["7", "5", "9"], ["4", "8", "6"]]),
        (
            "id,2019,2020\na,5,9\nb,8,6\n",
            ["id", "2019", "2020"],
            [["a", "5", "9"], ["b", "8", "6"]],
        ),
        ("size\n1,5\n2,5\n3\n", ["size"], [["1,5"], ["2,5"], ["3"]]),
        (
            "text\nhi, you\nhello\nwell, yes, no\n",
            ["text"],
            [["hi, you"], ["hello"], ["well, yes, no"]],
        ),
        ("text\nhi, you\nso, no\nwell, yes\n", ["text"], [["hi, you"], ["so, no"], ["well, yes"]]),
        ("a,b\nmm,g\n1,2\n3,4\n5,6\n", ["a", "b"], [["1", "2"], ["3", "4"], ["5", "6"]]),
    ],
)
def test_finds_the_table(read, text, header, rows):
    table = read(text).table
    assert (list(table), table.to_numpy().tolist()) == (header, rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "table.csv is empty"),
        ("a,b\n", "table.csv has no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "table.csv, line 3: 3 cells where the table has 2"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4: 2 cells"),
        ('a,b\n1,x\n2,"open\n3,y\n4,z\n', "line 3: a quotation mark"),
        ('a,b\n1,x\n2,"open\n3,y\n4,"z"\n', "line 3: a quotation mark"),
        ("a,b\n1,5,2,5\n3,5,4,5\n5,5,6,5\n", "header has 2 names"),
        ("<html><body>Sign in</body></html>", "web page"),
        (b"%PDF-1.4", "PDF"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 99, mtime=0)[:-12], "table.csv cannot be read"),
    ],
)
def test_names_the_place_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_mark_that_could_mean_either_is_asked_about(read):
    text = "name;mass\na;1,250\nb;980\nc;2,100\n"
    with pytest.raises(
        AmbiguousFileError, match=r"row 1, column 'mass': 1,250 could be.*--decimal"
    ):
        read(text)
    assert column_numbers(read(text, decimal="comma"), "mass").tolist() == [1.25, 980, 2.1]
    assert column_numbers(read(text, decimal="point"), "mass").tolist() == [1250, 980, 2100]


def test_the_rest_of_the_file_settles_the_mark(read):
    assert column_numbers(read("a;b\n1.250;0,5\n980;1\n"), "a").tolist() == [1250, 980]
    assert column_numbers(read('a,b\n"1,250",0.5\n980,1\n'), "a").tolist() == [1250, 980]
    late = read("a;b\n" + "1;1\n" * 400 + "1,250;1\n0,5;1\n")
    assert column_numbers(late, "a")[-2:].tolist() == [1.25, 0.5]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200.50", "(3)", "−4", "12%", "1e3", "３"], [1200.5, -3, -4, 0.12, 1000, 3]),
        (["1.5 mm", "2mm", "3"], [1.5, 2, 3]),
        (["1 mm", "2 cm", "3"], [np.nan, np.nan, 3]),
        (["inf", "n.d.", "<0.01", "1.5", "0x10", "1.2.3"], [np.nan] * 3 + [1.5] + [np.nan] * 2),
    ],
)
def test_numbers_as_people_type_them(read, cells, numbers):
    dataset = read(saved([["name", "x"], *(["a", cell] for cell in cells)]), header_row=1)
    np.testing.assert_array_equal(column_numbers(dataset, "x"), numbers)


@pytest.mark.parametrize(
    "text",
    ["Привет, мир", "抚泛棱饥 👨‍🔧", "µ", "§§ ¶¶ ™©® ±±", "\x1b[31mred", "ÀÉÎÕÜ àéîõü", "Ã©"],
)
def test_utf8_is_never_taken_for_anything_else(read, text):
    assert read(saved([["a", "b"], [text, "1"]])).table["a"][0] == text


@pytest.mark.parametrize("word", ["µm", "°C", "Éléphant à l’été", "Größe", "año ±", "Ærø", "25 €"])
@pytest.mark.parametrize("filler", [0, 2000])
def test_windows_1252_gives_the_right_text(read, word, filler):
    text = "a;b\n" + "x;1,5\n" * filler + f"{word};2,5\n"
    assert read(text.encode("cp1252")).table["a"].iloc[-1] == word


def test_an_encoding_can_be_given_and_one_that_does_not_fit_is_asked_about(read):
    content = ("город,размер\n" + "Москва,1\nНовосибирск,2\n" * 9).encode("cp866")
    with pytest.raises(AmbiguousFileError, match="--encoding"):
        read(content, encoding="utf-8")
    assert read(content, encoding="cp866").table["город"][0] == "Москва"
    with pytest.raises(InputError, match="nonsense"):
        read(content, encoding="nonsense")


def test_read_table_gives_trimmed_text_and_allows_no_rows(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("a,b\n 007 ,NA\n")
    assert read_table(path).to_numpy().tolist() == [["007", "NA"]]
    path.write_text("a,b\n")
    assert read_table(path).shape == (0, 2)


def test_a_text_file_of_sentences_has_no_header(read):
    lines = ["where is my card", "it was lost, I think", "how do I pay"]
    assert read("\n".join(lines), "texts.txt").table["text"].tolist() == lines
