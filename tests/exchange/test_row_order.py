"""Pairs that name rows by number, against data whose order may have changed."""

import json

import numpy as np
import pytest

from pairloom.cli import main
from pairloom.data import Dataset
from pairloom.errors import InputError
from pairloom.exchange.importing import match, read_pairs
from samples import blobs_table

ORDER = np.random.default_rng(1).permutation(60)
PAIRS = [(row, row + 3, True) for row in range(30)]
FROM_0_1_0 = """id_a,id_b,type,fingerprints
1,24,cannot_link,1#2831069677646488090 24#705121506209806472
2,3,must_link,2#11329331482935408594 3#15769490107549559644
"""


def rows(found, project):
    return [tuple(project.ids.get_indexer([link.a, link.b])) for link in found.links]


def moved(pairs):
    return [tuple(np.argsort(ORDER)[[a, b]]) for a, b, _ in pairs]


def revise(project, table):
    dataset = Dataset("sorted.csv", table.reset_index(drop=True).astype("str"))
    project.replace_data(dataset, project.schema)


@pytest.mark.parametrize("bundle", [False, True])
@pytest.mark.parametrize("spelling", ["{}", "Sample #{}", None])
def test_our_own_files_follow_the_content(blobs, project_of, exported, spelling, bundle):
    def counted(table, note):
        table = table.drop(columns="id").assign(note=note)
        return table.assign(id=[spelling.format(n + 1) for n in range(60)]) if spelling else table

    [path] = exported(project_of(counted(blobs, "new"), PAIRS[:2]), "csv", bundle)
    for note in ("new", "edited"):
        other = project_of(counted(blobs.iloc[ORDER], note))
        assert rows(match(*read_pairs(path), other.source), other) == moved(PAIRS[:2])


@pytest.mark.parametrize("added", [{}, {"note": "x"}, {"cluster": 2, "name": "a", "sure": 0.5}])
def test_fingerprints_written_by_0_1_0_find_their_rows(project_of, tmp_path, added):
    (tmp_path / "pairs.csv").write_text(FROM_0_1_0)
    project = project_of(blobs_table(3, 8).drop(columns="id")[::-1].assign(**added))
    [file] = read_pairs(tmp_path / "pairs.csv")
    assert rows(match(file, project.source), project) == [(23, 0), (22, 21)]


def test_fingerprints_of_values_since_corrected_are_found_in_the_kept_data(project_of, tmp_path):
    (tmp_path / "pairs.csv").write_text(FROM_0_1_0)
    table = blobs_table(3, 8).drop(columns="id")
    project = project_of(table)
    revise(project, table[::-1].assign(kind="unknown"))
    [file] = read_pairs(tmp_path / "pairs.csv")
    assert rows(match(file, project.source), project) == [(23, 0), (22, 21)]
    with pytest.raises(InputError, match="no row of the data has the values"):
        match(file, project_of(blobs_table(3, 8, seed=1).drop(columns="id")).source)


@pytest.mark.parametrize("format", ["json", "copkmeans", "matrix"])
def test_row_numbers_after_a_replacement_are_asked_about(blobs, project_of, exported, format):
    project = project_of(blobs, PAIRS[:2])
    [file] = read_pairs(*exported(project, format))
    revise(project, blobs.assign(x=blobs.x + "1"))
    assert sorted(map(sorted, rows(match(file, project.source), project))) == [[0, 3], [1, 4]]
    revise(project, blobs.iloc[ORDER])
    with pytest.raises(InputError, match="re-sorted or renumbered") as asked:
        match(file, project.source)
    now, before = asked.value.choices
    for version, expected in [(now, [(0, 3), (1, 4)]), (before, moved(PAIRS[:2]))]:
        found = rows(match(file, project.source, None, version), project)
        assert set(map(frozenset, found)) == set(map(frozenset, expected))


def test_row_numbers_that_fit_the_data_no_better_than_chance_are_asked_about(
    blobs, tmp_path, capsys
):
    (tmp_path / "pairs.json").write_text(json.dumps({"ml": [pair[:2] for pair in PAIRS]}))

    def cluster(table, *flags):
        table[["x", "y"]].to_csv(tmp_path / "t.csv", index=False)
        files = [tmp_path / "t.csv", "--pairs", tmp_path / "pairs.json"]
        return main(["cluster", *map(str, files), *flags])

    assert not cluster(blobs)
    assert cluster(blobs.iloc[ORDER])
    assert "no more alike than any others" in capsys.readouterr().err
    assert not cluster(blobs.iloc[ORDER], "--same-order")


def test_padded_ids_are_found_after_a_spreadsheet_dropped_their_zeros(blobs, project_of, tmp_path):
    (tmp_path / "pairs.csv").write_text("id_a,id_b,type\n7,14,must_link\n")
    project = project_of(blobs.assign(id=[f"{row * 7:04}" for row in range(60)]))
    assert rows(match(*read_pairs(tmp_path / "pairs.csv"), project.source), project) == [(1, 2)]
