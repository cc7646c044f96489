"""Whatever a new file does to the rows, work stays on the rows that it was given to."""

import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pairloom.data import Dataset, Role, Schema, guess_schema, read_dataset, row_image
from pairloom.insight import audit
from pairloom.project import Library, Link, Name, SetAside, Unlink
from samples import SCHEMA, blobs_table

HERE = Path(__file__).parent
N = 40
MEASURED = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 3)).round(6), columns=list("xyz"))
SORTED = MEASURED.sort_values("x").index.tolist()
ROLES = dict.fromkeys("xyz", Role.NUMBER)


def data(table, name="t.csv"):
    return Dataset(name, table.reset_index(drop=True).astype("str"))


def create(library, table, roles=ROLES, **more):
    return library.create(data(table), Schema(dict.fromkeys(table, Role.DISPLAY) | roles | more), 2)


def chain(project):
    """Cannot-link each row to the next, so that every row's fate shows."""
    ids = project.ids
    project.commit("Ann", "pair", [Link(ids[r], ids[r + 1], False) for r in range(len(ids) - 1)])


def places(project):
    """Where each row of a chained project is now."""
    pairs = project.state.pairs.values()
    return project.ids.get_indexer([*(p.a for p in pairs), [*pairs][-1].b]).tolist()


def after(order, n=N):
    return pd.Index(order).get_indexer(range(n)).tolist()


def revise(project, table, schema=None, **options):
    project.replace_data(data(table, "new.csv"), schema or project.schema, "Ann", **options)


@pytest.mark.parametrize("spelling", ["{}", "10{:02}", "S{:03}", "Sample {}", "{}."])
@pytest.mark.parametrize(
    "order",
    [SORTED, [*range(35), *range(36, N)], [*range(1, N)], [1, 0, *range(2, N)]],
    ids=["sorted", "late row deleted", "first row deleted", "two swapped"],
)
def test_pairs_follow_the_content_when_a_running_number_is_renumbered(library, spelling, order):
    def counted(table):
        return table.assign(no=[spelling.format(row + 1) for row in range(len(table))])

    project = create(library, counted(MEASURED), no=Role.ID)
    chain(project)
    revise(project, counted(MEASURED.iloc[order]))
    assert places(project) == places(Library(library.folder).open(project.id)) == after(order)
    revise(project, counted(MEASURED))
    assert places(project) == list(range(N))


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda t: t.round(3), True),
        (lambda t: t.assign(note="checked"), True),
        (lambda t: t * 25.4, False),
    ],
)
def test_renumbered_rows_whose_values_also_changed_are_found_or_wait(library, change, found):
    project = create(library, MEASURED.assign(no=range(N), note="new"), no=Role.ID)
    chain(project)
    revise(project, change(MEASURED.iloc[SORTED]).assign(no=range(N), note="checked"))
    assert places(project) == (after(SORTED) if found else [-1] * N)


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.round(2),
        lambda t: t * 25.4,
        lambda t: t.assign(x=t.x[::-1].to_numpy()),
        lambda t: t.mask(t.index.to_series() == 7, 9.0, axis=0),
    ],
    ids=["rounded", "other units", "a column redone", "a row redone"],
)
def test_a_running_number_still_holds_through_corrections(library, change):
    project = create(library, MEASURED.assign(no=range(N)), no=Role.ID)
    chain(project)
    revise(project, change(MEASURED).assign(no=range(N)))
    assert places(project) == list(range(N))


def test_a_recoded_answer_is_no_renumbering_and_a_sorted_survey_is(library):
    survey = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (N, 3)), columns=list("xyz"))
    project = create(library, survey.assign(no=range(N)), no=Role.ID)
    chain(project)
    revise(project, survey.assign(x=4 - survey.x, no=range(N)))
    assert places(project) == list(range(N))
    project.undo("Ann")
    resorted = survey.sort_values(list("xyz"))
    revise(project, resorted.assign(no=range(N)))
    assert (resorted.to_numpy()[places(project)] == survey.to_numpy()).all()


@pytest.mark.parametrize(("follow", "first"), [(None, [0, 1]), ("content", [1, 0])])
def test_two_named_samples_that_swap_values_keep_their_pairs_unless_asked(library, follow, first):
    names = [f"mouse {row * 7}" for row in range(N)]
    project = create(library, MEASURED.assign(id=names), id=Role.ID)
    chain(project)
    swapped = MEASURED.iloc[[1, 0, *range(2, N)]].assign(id=names)
    assert project.plan_replacement(data(swapped), project.schema).matching.disputed == 2
    revise(project, swapped, follow=follow)
    assert places(project) == [*first, *range(2, N)]


@pytest.mark.parametrize("respell", ["{:04}".format, "anonymous {}".format])
def test_respelled_ids_keep_their_pairs(library, respell):
    numbers = [row * 37 for row in range(N)]
    project = create(library, MEASURED.assign(id=numbers), id=Role.ID)
    chain(project)
    revise(project, MEASURED.assign(id=list(map(respell, numbers))).iloc[SORTED])
    assert places(project) == after(SORTED)


def test_a_check_under_way_follows_renumbered_rows(library):
    project = create(library, MEASURED.assign(no=range(N)), no=Role.ID)
    audit.start_audit(project, "Ann", 0)
    asked = np.array(audit.open_audit(project, "Ann").questions, int)
    revise(project, MEASURED.iloc[SORTED].assign(no=range(N)))
    now = np.array(audit.open_audit(project, "Ann").questions, int)
    assert (np.array(SORTED)[now] == asked).all()


@pytest.mark.parametrize("compared", ["x", "xyz"])
@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(note="seen"),
        lambda t: t.assign(note="seen", batch=t.batch + 100),
        lambda t: t.assign(note=t.note.mask(t.index == 3, "odd")).drop(columns="batch"),
    ],
)
def test_without_ids_columns_that_are_not_compared_may_change(library, compared, change):
    table = MEASURED[list(compared)].assign(note="", batch=np.arange(N) % 3)
    project = create(library, table, dict.fromkeys(compared, Role.NUMBER))
    chain(project)
    revised = change(table).iloc[SORTED]
    revise(project, revised, Schema({name: project.schema.roles[name] for name in revised}))
    assert places(project) == after(SORTED)


def test_rows_alike_in_what_is_compared_are_told_apart_by_the_rest(library):
    table = pd.DataFrame({"x": np.arange(N) % 4, "who": [f"p{r * r}" for r in range(N)], "note": 0})
    project = create(library, table, {"x": Role.NUMBER})
    chain(project)
    revise(project, table.assign(note=1).iloc[SORTED])
    assert places(project) == after(SORTED)


@pytest.mark.parametrize("seed", range(5))
def test_without_an_id_column_rows_are_found_by_what_their_cells_mean(library, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"x": random.integers(0, 4, 30) / 2, "kind": random.choice(["a", "NA"], 30)}
    )
    vectors, order = random.integers(0, 2, (30, 2)), random.permutation(30)[:25]
    changed = rows.iloc[order].astype("str").replace({"NA": "", "1.0": "1", "0.5": "0,50"})
    changed.iloc[0, 0] = "99"
    schema = Schema({"index": Role.DISPLAY, "x": Role.NUMBER, "kind": Role.CATEGORY})
    project = library.create(Dataset("old", rows.astype("str").reset_index(), vectors), schema, 2)
    old_ids = project.ids
    new = Dataset("new", changed.reset_index(drop=True).reset_index(), vectors[order])
    project.replace_data(new, schema)
    found = old_ids.get_indexer(project.ids)
    assert project.ids.is_unique
    assert found[0] == -1 and (found[1:] >= 0).all()
    np.testing.assert_array_equal(rows.iloc[found[1:]], rows.iloc[order[1:]])
    np.testing.assert_array_equal(vectors[found[1:]], vectors[order[1:]])


def test_rows_get_their_ids_back_after_a_wrong_file(library):
    project = create(library, MEASURED)
    ids = project.ids
    revise(project, pd.DataFrame({"other": [5, 1, 3]}), Schema({"other": Role.NUMBER}))
    assert not project.ids.isin(ids).any()
    project = Library(library.folder).open(project.id)
    revise(project, MEASURED.iloc[::-1, ::-1], Schema(ROLES))
    assert project.ids.tolist() == ids[::-1].tolist()


def test_rows_are_not_matched_on_columns_that_cannot_tell_them_apart(library):
    kind = {"kind": Role.CATEGORY}
    table = pd.DataFrame({"kind": list("aab"), "x": [5, 3, 9]})
    project = create(library, table, kind, x=Role.NUMBER)
    revise(project, pd.DataFrame({"kind": list("baa")}), Schema(kind))
    assert [id.partition("-")[0] for id in project.ids] == ["3", "new", "new"]


@pytest.mark.parametrize("columns", [["a", "b"], ["a", "b", "a"], [None, "b"], ["a", None]])
def test_waiting_pairs_outlive_a_change_of_id_column(library, columns):
    numbers = np.arange(N) * 3
    table = MEASURED.assign(a=numbers, b=numbers[::-1])
    schemas = [Schema(ROLES | ({column: Role.ID} if column else {})) for column in columns]
    project = library.create(data(table), schemas[0], 2)
    chain(project)
    revise(project, table[:-5])
    for schema in schemas[1:]:
        project.replace_data(project.dataset, schema, "Ann")
        assert places(project) == after(range(N - 5))
    project = Library(library.folder).open(project.id)
    revise(project, table.iloc[SORTED])
    assert places(project) == after(SORTED)


def test_imported_ids_that_never_had_a_row_outlive_a_change_of_id_column(library):
    table = blobs_table().assign(tube=lambda t: "T" + t["id"])
    project = library.create(data(table[:100]), SCHEMA, 4)
    project.commit("Ann", "import", [Link("r0", "r150", False), Link("r1", "Tr2", True)])
    by_tube = Schema(SCHEMA.roles | {"id": Role.DISPLAY, "tube": Role.ID})
    project.replace_data(project.dataset, by_tube)
    revise(project, table)
    assert [pair[:2] for pair in project.snapshot().pairs] == [("Tr0", "Tr150"), ("Tr1", "Tr2")]


def look(project):
    now = project.snapshot()
    shown = now.labels.tolist(), now.names, now.pairs, now.unmatched, now.state.aside
    return project.dataset.table.to_dict(), project.schema, project.source.key, *shown


def test_a_replacement_is_undone_and_redone_exactly_also_after_reopening(library):
    project = create(library, MEASURED.assign(no=range(N)), no=Role.ID)
    steps = [
        lambda: project.commit("Ann", "pair", [Link("0", "1", True), Link("2", "39", False)]),
        lambda: project.commit("Ann", "name", [Name("Low", ["4", "5"]), SetAside(["6"])]),
        lambda: revise(project, MEASURED.iloc[[r for r in SORTED if r != 39]].assign(no=range(39))),
        lambda: project.commit("Ann", "remove", [Unlink(*project.snapshot().unmatched[0][:2])]),
        lambda: project.replace_data(project.dataset, Schema(ROLES), "Ann"),
        lambda: project.commit("Ann", "pair", [Link("7", "8", False)]),
    ]
    seen = [look(project)]
    for step in steps:
        step()
        seen.append(look(project))
    for step, expected in [("undo", seen[-2::-1]), ("redo", seen[1:])]:
        for state in expected:
            library.close()
            project = library.open(project.id)
            getattr(project, step)("Ann")
            assert look(project) == state
            assert library.recent()[0].n_rows == len(project.ids)


def test_undoing_a_replacement_keeps_a_colleagues_later_pairs_on_their_rows(library):
    project = create(library, MEASURED[:30].assign(no=range(30)), no=Role.ID)
    revise(project, MEASURED.iloc[SORTED].assign(no=range(N)))
    chain_ids = project.ids
    project.commit("Bo", "pair", [Link(*chain_ids[r : r + 2], False) for r in range(N - 1)])
    project.undo("Ann")
    assert places(project) == [row if row < 30 else -1 for row in SORTED]
    project.redo("Ann")
    assert places(project) == list(range(N))


def test_a_change_of_roles_stores_no_second_copy(library):
    vectors = np.random.default_rng(0).random((160, 2000))
    created = library.create(Dataset("t", blobs_table(), vectors), SCHEMA, 2)
    path = library.folder / "projects" / f"{created.id}.pairloom"
    size, project = path.stat().st_size, Library(library.folder).open(created.id)
    project.replace_data(project.dataset, SCHEMA.with_role("x", Role.DISPLAY), "Ann")
    assert path.stat().st_size < size + 20_000
    project.undo("Ann")
    assert project.schema == SCHEMA


def picture(shade):
    Image.new("L", (8, 8), shade * 9).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def pictured(tmp_path):
    """Read a table of file names and sizes, with a ZIP of {name: shade}."""

    def read(names, shades=None, column="file", sizes=None):
        table = pd.DataFrame({column: names, "x": sizes or [ord(n[0]) / 7 for n in names]})
        table.to_csv(tmp_path / "t.csv", index=False)
        with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
            for name, shade in (shades or {}).items():
                archive.writestr(name, picture(shade))
        return read_dataset(tmp_path / "t.csv", images=tmp_path / "p.zip" if shades else None)

    return read


def shades(project):
    images = (row_image(project.dataset, project.schema, row) for row in range(len(project.ids)))
    return [
        image and Image.open(io.BytesIO(image)).convert("L").getpixel((0, 0)) // 9
        for image in images
    ]


@pytest.mark.parametrize("role", [Role.ID, Role.IMAGE])
def test_pictures_outlive_their_table(library, pictured, role):
    a, b, c, d = names = [f"{letter}.png" for letter in "abcd"]
    schema = Schema({"file": role, "x": Role.NUMBER})
    project = library.create(pictured(names[:3], {a: 1, b: 2, c: 3}), schema, 2)
    project.replace_data(pictured([c, a]), schema, "Ann")
    assert shades(project) == [3, 1]
    project.replace_data(pictured(names, {a: 7, d: 4}), schema, "Ann")
    assert shades(project) == [7, 2, 3, 4]
    assert not any("no single picture" in note for note in project.dataset.notes)
    renamed = Schema({"photo": role, "x": Role.NUMBER})
    project.replace_data(pictured(names, column="photo"), renamed, "Ann")
    assert shades(Library(library.folder).open(project.id)) == [7, 2, 3, 4]
    for _ in range(3):
        project.undo("Ann")
    assert shades(project) == [1, 2, 3]


def test_pictures_named_by_a_running_number_stay_with_their_rows(library, pictured):
    schema, files = Schema({"file": Role.ID, "x": Role.NUMBER}), {f"{n}.png": n for n in (1, 2, 3)}
    project = library.create(pictured(list("123"), files, sizes=[0.5, 0.7, 0.2]), schema, 2)
    project.replace_data(pictured(list("123"), sizes=[0.2, 0.5, 0.7]), schema)
    assert shades(project) == [3, 1, 2]


@pytest.mark.parametrize("name", ["IMG_{}.png", "plate {}.png"])
def test_pairs_follow_pictures_that_were_renamed(library, tmp_path, name):
    def folder(spelling, order):
        with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
            for number, shade in enumerate(order):
                archive.writestr(spelling.format(number), picture(shade))
        return read_dataset(tmp_path / "p.zip")

    first = folder("IMG_{}.png", range(5))
    project = library.create(first, guess_schema(first), 2)
    chain(project)
    project.replace_data(folder(name, [3, 0, 4, 1]), project.schema)
    assert places(project) == [1, 3, -1, 0, 2]


def test_an_unrelated_table_gets_no_pictures(library, pictured):
    first = pictured(["a.png", "b.png"], {"a.png": 1, "b.png": 2})
    project = library.create(first, guess_schema(first), 2)
    project.replace_data(data(blobs_table()), SCHEMA)
    assert not project.dataset.images


def installed(library, path):
    (library.folder / "projects").mkdir(parents=True)
    return Path(shutil.copy(path, library.folder / "projects" / "old.pairloom"))


def test_a_format_1_file_is_not_changed_by_listing_it_and_its_replacement_is_undone(library):
    path = installed(library, HERE / "released" / "format-1.pairloom")
    original, project = path.read_bytes(), library.open("old")
    assert len(project.state.pairs) == 2
    assert path.read_bytes() == original
    before, dot = look(project), project.dataset.images["dot.png"]
    project.replace_data(data(blobs_table()[5:]), SCHEMA, "first")
    library.close()
    project = library.open("old")
    assert project.undo("first").kind == "data"
    assert (look(project), project.dataset.images["dot.png"]) == (before, dot)
    assert project.redo("second").changes == (Link("r9", "r10", True),)


@pytest.mark.parametrize("name", ["row-dropped", "id-changed"])
def test_pairs_left_waiting_by_0_1_0_apply_when_their_row_returns(library, name):
    installed(library, HERE / "earlier" / f"{name}.pairloom")
    project = library.open("old")
    assert project.next_undo("ann").kind == "pair"
    table = blobs_table(3, 8).assign(tube=lambda t: "T" + t["id"])[list(project.dataset.table)]
    revise(project, table[::-1])
    assert [(p.row_a, p.row_b) for p in project.snapshot().pairs] == [(23, 0), (22, 21)]


def test_a_second_libsvm_file_is_numbered_as_the_first(library, tmp_path):
    lines = ["1 0:1 2:5\n", "1 1:2 2:3\n", "2 1:7 3:1\n", "2 2:9 3:4\n"]
    for name, content in [("a.libsvm", lines), ("b.libsvm", lines[:0:-1])]:
        (tmp_path / name).write_text("".join(content))
    first = read_dataset(tmp_path / "a.libsvm")
    project = library.create(first, guess_schema(first), 2)
    project.replace_data(read_dataset(tmp_path / "b.libsvm"), project.schema)
    assert project.ids.tolist() == ["4", "3", "2"]
