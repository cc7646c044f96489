import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io

from pairloom.cli.export import PAIR_FORMATS
from pairloom.exchange.formats import FORMATS
from pairloom.exchange.importing import match, read_pairs
from pairloom.exchange.pair_export import left_out
from pairloom.project import Commands, Link

ABCD = pd.DataFrame({"id": list("abcd"), "x": [0, 1, 8, 9], "y": [0, 1, 0, 1]})
NOON = "2030-01-02T12:00:00+00:00"
GOLDEN = {
    "csv": [
        "id_a,id_b,type,confirmed,row_a,row_b,author,source,note,created_at\n"
        f"a,b,must_link,true,0,1,ann,map,,{NOON}\n"
        f"c,d,must_link,true,2,3,ann,map,,{NOON}\n"
        f"a,c,cannot_link,true,0,2,ann,map,,{NOON}\n"
    ],
    "json": [
        '{"ml": [[0, 1], [2, 3]], "cl": [[0, 2]], "sml": [], "scl": [], '
        '"sml_proba": [], "scl_proba": []}\n'
    ],
    "copkmeans": ["0 1 1\n2 3 1\n0 2 -1\n"],
    "skquery": ["0, 1, 1\n2, 3, 1\n0, 2, -1\n"],
    "conclust": ["row_a,row_b\n1,2\n3,4\n", "row_a,row_b\n1,3\n"],
}


@pytest.fixture
def abcd(project_of):
    project = project_of(ABCD, n_clusters=2)
    pairs = [("a", "b", True), ("c", "d", True), ("a", "c", False)]
    project.commit("ann", "link", [Link(*pair, created_at=NOON) for pair in pairs])
    return project


def true_pairs(seed, count=40):
    """Pairs that agree with the blobs, and that name each awkward id."""
    others = np.random.default_rng(seed).integers(count, 60, count)
    return [(a, b, a % 3 == b % 3) for a, b in enumerate(others.tolist())]


def test_the_command_offers_every_format():
    assert tuple(FORMATS) == PAIR_FORMATS


@pytest.mark.parametrize("format", GOLDEN)
def test_golden_files(format, abcd, exported):
    assert [path.read_text() for path in exported(abcd, format)] == GOLDEN[format]


def test_scipy_reads_a_symmetric_matrix(abcd, exported):
    matrix = scipy.io.mmread(*exported(abcd, "matrix")).toarray()
    assert matrix.tolist() == [[0, 1, -1, 0], [1, 0, 0, 0], [-1, 0, 0, 1], [0, 0, 1, 0]]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("count", [0, 1, 40])
def test_every_format_is_recognised_and_round_trips(
    format, count, blobs, project_of, exported, import_into
):
    project = project_of(blobs, true_pairs(count, count))
    paths = exported(project, format)
    assert import_into(project_of(blobs), paths) == set(project.state.pairs)
    assert count == 0 or read_pairs(paths[0])[0].format == format


@pytest.mark.parametrize("format", FORMATS)
def test_a_bundle_follows_ids_into_resorted_longer_data(
    format, blobs, project_of, exported, import_into
):
    project = project_of(blobs, true_pairs(1))
    project.commit("eve", "link", [Link("7", "007", False, False, "question", '=A1, "x"\nµ')])
    snapshot = project.snapshot()
    Commands(project, "ann").name(snapshot.labels[0], "=West")
    new = blobs[:3].assign(id=["n1", "n2", "n3"])
    later = project_of(pd.concat([blobs, new]).sample(frac=1, random_state=0))

    import_into(later, exported(project, format, bundle=True))

    assert list(later.state.pairs.items()) == list(project.state.pairs.items())
    after = later.snapshot()
    assert after.names == {after.labels[after.rows_of(["007"])[0]]: "=West"}


@pytest.mark.parametrize(("format", "bundle"), [("csv", False), ("json", True)])
def test_rows_without_ids_are_found_by_content(
    format, bundle, blobs, project_of, exported, import_into
):
    table = blobs.drop(columns="id")
    [path] = exported(
        project_of(table, [(0, 3, True), (1, 2, False), (4, 59, False)]), format, bundle
    )
    later = project_of(table[58::-1])

    import_into(later, [path])

    pairs = later.clustering().sorted_pairs
    assert [(p.row_a, p.row_b, p.same) for p in pairs.in_force] == [(58, 55, True), (57, 56, False)]
    assert [pair.b for pair in pairs.unmatched] == [f"60 (in {path.name})"]


def test_a_retyped_id_or_other_columns_fall_back_on_row_numbers(blobs, project_of, exported):
    table = blobs.drop(columns="id")
    [path] = exported(project_of(table, [(0, 3, True)]), "csv")
    path.write_text(path.read_text().replace("1,4,must", "1,7,must"))
    for data, n_notes in [(table, 0), (table.assign(more="p"), 1)]:
        found = match(*read_pairs(path), project_of(data).source)
        assert ([(x.a, x.b) for x in found.links], len(found.notes)) == ([("1", "7")], n_notes)


def test_pairs_edited_inside_a_bundle_are_the_ones_imported(abcd, project_of, exported, tmp_path):
    with (
        zipfile.ZipFile(*exported(abcd, "copkmeans", bundle=True)) as original,
        zipfile.ZipFile(tmp_path / "edited.zip", "w") as edited,
    ):
        for name in original.namelist():
            content = "1 0 1\n1 3 -1\n" if name == "pairs.txt" else original.read(name)
            edited.writestr(f"folder/{name}", content)
    links = match(*read_pairs(tmp_path / "edited.zip"), project_of(ABCD[::-1]).source).links
    assert [(x.a, x.b, x.same, x.author) for x in links] == [
        ("a", "b", True, "ann"),
        ("b", "d", False, None),
    ]


@pytest.mark.parametrize(
    ("format", "features", "base"),
    [
        ("json", "features.csv", 0),
        ("copkmeans", "features.txt", 0),
        ("conclust", "features.csv", 1),
    ],
)
def test_a_bundle_holds_the_ids_the_features_and_a_manifest(format, features, base, abcd, exported):
    with zipfile.ZipFile(*exported(abcd, format, bundle=True)) as bundle:
        manifest = json.loads(bundle.read("manifest.json"))
        rows = pd.read_csv(bundle.open("rows.csv"))
        layout = {"delimiter": ",", "skiprows": 1} if features.endswith("csv") else {}
        matrix = np.loadtxt(bundle.open(features), dtype=np.float32, **layout)
    assert rows.to_dict("list") == {"row": list(range(base, base + 4)), "id": list("abcd")}
    assert np.array_equal(matrix, abcd.features.matrix)
    assert (manifest["index_base"], manifest["seed"], manifest["n_rows"]) == (base, 0, 4)
    assert manifest["settings"]["n_clusters"] == 2
    assert manifest["data_hash"] and manifest["versions"]["pairloom"]


def test_sparse_features_stay_sparse_in_a_bundle(project_of, exported):
    texts = ["lost my card", "card was lost", "late bank transfer", "transfer is late"] * 3
    project = project_of(pd.DataFrame({"message": texts}), n_clusters=2, message="text")
    with zipfile.ZipFile(*exported(project, "json", bundle=True)) as bundle:
        matrix = scipy.io.mmread(io.BytesIO(bundle.read("features.mtx")))
    assert np.allclose(matrix.toarray(), project.features.matrix.toarray())


def test_conflicts_are_left_out_and_missing_rows_are_kept_by_id(abcd, exported):
    abcd.commit("bob", "link", [Link("b", "d", True), Link("a", "gone", True, created_at=NOON)])
    [native], [lines] = exported(abcd, "csv"), exported(abcd, "copkmeans")
    assert native.read_text() == GOLDEN["csv"][0] + f"a,gone,must_link,true,0,,bob,map,,{NOON}\n"
    assert lines.read_text() == GOLDEN["copkmeans"][0]
    assert left_out(abcd.clustering(), "json") == [
        "Left out: 1 pair in conflict with earlier ones.",
        "Left out: 1 pair with a row that is no longer in the data.",
    ]
