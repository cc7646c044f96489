import io
import unicodedata
import zipfile

import numpy as np
import pytest
from PIL import Image

from pairloom.data import (
    Role,
    assign_ids,
    build_features,
    guess_schema,
    limits,
    load_example,
    read_dataset,
    row_image,
)
from pairloom.errors import InputError


def shades(dataset):
    schema = guess_schema(dataset)
    pictures = [row_image(dataset, schema, row) for row in range(dataset.n_rows)]
    return [
        each and Image.open(io.BytesIO(each)).convert("L").getpixel((0, 0)) for each in pictures
    ]


@pytest.mark.parametrize(
    "spelling", ["img{}", "IMG{}.PNG", "set/img{}.png", "C:\\photos\\img{}.png"]
)
def test_pictures_match_by_name_and_never_by_order(read, make_zip, png, spelling):
    archive = make_zip(
        {f"set/img{n}.png": png(n) for n in (1, 10, 2)} | {"__MACOSX/._img2.png": b""}
    )
    dataset = read(
        "file,x\n" + "".join(f"{spelling.format(n)},{n}\n" for n in (2, 10, 3)), images=archive
    )
    assert shades(dataset) == [2, 10, None]
    assert "no single picture for 1 row" in " ".join(dataset.notes)


def test_a_name_that_fits_two_pictures_gets_neither(read, make_zip, png):
    archive = make_zip({"cats/1.png": png(1), "dogs/1.png": png(2), "dogs/2.png": png(3)})
    dataset = read("file,x\n1.png,1\ndogs/1.png,2\ncats/2.png,3\ndogs/2.png,4\n", images=archive)
    assert shades(dataset) == [None, 2, None, 3]


def test_pictures_that_no_column_names_are_refused(read, make_zip, png):
    with pytest.raises(InputError, match="matched by name, never by order"):
        read("a,b\n1,2\n", images=make_zip({"x.png": png(1)}))


ORDER = [3, 0, 5, 1, 4, 2]


def csv(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows).replace("unnamed", "")


@pytest.mark.parametrize(
    "columns",
    [
        {"unnamed": range(6), "image_id": ORDER},
        {"unnamed": range(6), "specimen": ORDER},
        {"unnamed": ORDER[::-1], "specimen": ORDER},
        {"Unnamed: 0": range(6), "specimen": [f"{n}.0" for n in ORDER]},
        {"index": range(6), "specimen": [f"{n:03}" for n in ORDER]},
        {"id": range(6), "Photo no.": ORDER},
        {"No.": range(6), "shown": [f"{n}.png" for n in ORDER]},
        {"unnamed": ORDER, "class": [0, 1, 2] * 2, "image_width": [5] * 6},
    ],
)
@pytest.mark.parametrize("name", ["{}.png", "set/{:03}.png"])
def test_numbered_pictures_go_by_the_column_that_names_them(columns, name, make_zip, png, tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(6))
    (tmp_path / "about.csv").write_text(csv(**columns, colour=["red", "green"] * 3))
    archive = make_zip({name.format(n): png(n) for n in range(6)})
    dataset = read_dataset(
        tmp_path / "vectors.npy", metadata=tmp_path / "about.csv", images=archive
    )
    assert shades(dataset) == ORDER


def test_a_row_index_loses_to_a_picture_column_even_if_it_matches_more(read, make_zip, png):
    archive = make_zip({f"{n}.png": png(n) for n in range(4)})
    dataset = read(csv(unnamed=range(4), image_id=[3, 9, 8, 1], colour="abab"), images=archive)
    assert shades(dataset) == [3, None, None, 1]


def test_two_columns_of_numbers_that_both_fit_are_asked_about(read, make_zip, png):
    archive = make_zip({f"{n}.png": png(n) for n in range(6)})
    table = csv(sample=range(6), rank=ORDER)
    with pytest.raises(InputError, match=r"fit each of 'sample' and 'rank'.*--picture-column"):
        read(table, images=archive)
    assert shades(read(table, images=archive, picture_column="rank")) == ORDER
    with pytest.raises(InputError, match="has no column 'Rank'"):
        read(table, images=archive, picture_column="Rank")


def test_a_row_index_does_not_stand_in_for_file_names_that_fit_nothing(read, make_zip, png):
    archive = make_zip({f"{n}.png": png(n) for n in range(6)})
    with pytest.raises(InputError, match="the cells of 'file' do not"):
        read(csv(unnamed=range(6), file=[f"scan{n}.tif" for n in ORDER]), images=archive)


def test_a_metadata_table_is_joined_on_the_id_and_not_on_the_row_numbers(read, tmp_path):
    about = csv(unnamed=range(3), sample=["c", "a", "b"], site=["of c", "of a", "of b"])
    (tmp_path / "about.csv").write_text(about)
    table = csv(unnamed=range(3), sample=["a", "b", "c"], x=[1.5, 2.5, 0.5])
    dataset = read(table, metadata=tmp_path / "about.csv")
    assert dataset.table["site"].tolist() == ["of a", "of b", "of c"]


def zip_without_flags(path, files, encoding):
    """`zipfile` flags every name that is not ASCII, so write stand-ins and swap their bytes."""
    names = [name.encode(encoding) for name in files]
    stand_ins = [f"<{n}>".ljust(len(name), "#") for n, name in enumerate(names)]
    with zipfile.ZipFile(path, "w") as archive:
        for stand_in, content in zip(stand_ins, files.values(), strict=True):
            archive.writestr(stand_in, content)
    for stand_in, name in zip(stand_ins, names, strict=True):
        path.write_bytes(path.read_bytes().replace(stand_in.encode(), name))
    return path


def test_a_zip_from_the_macos_finder_keeps_its_accents(read, tmp_path, png):
    names = ["Fotos/Blüten/rosé.png", "Fotos/葉/が.png", "Fotos/葉/한글.png"]
    files = {name: png(n + 1) for n, name in enumerate(names)}
    files |= {"Fotos/": b"", "Fotos/.DS_Store": b"x", "__MACOSX/Fotos/葉/._が.png": b"x"}
    files = {unicodedata.normalize("NFD", name): content for name, content in files.items()}
    archive = zip_without_flags(tmp_path / "Fotos.zip", files, "utf-8")
    table = read_dataset(archive).table
    assert table.to_dict("list") == {"image": names, "folder": ["Blüten", "葉", "葉"]}
    assert shades(read("name,x\n한글,1\nROSÉ,2\nが,3\n", images=archive)) == [3, 1, 2]


def test_other_zips_keep_their_names(tmp_path, make_zip, png):
    old = zip_without_flags(tmp_path / "old.zip", {"Blüte.png": png(1)}, "cp437")
    assert list(read_dataset(old).images) == ["Blüte.png"]
    twins = {"e\u0301.png": png(1), "é.png": png(2)}
    assert dict(read_dataset(make_zip(twins)).images) == twins


def test_names_cannot_leave_the_folder(read, tmp_path, png):
    folder, private = tmp_path / "pictures", tmp_path / "private.png"
    folder.mkdir()
    private.write_bytes(png(99))
    (folder / "fine.png").write_bytes(png(1))
    (folder / "link.png").symlink_to(private)
    (folder / "up").symlink_to(tmp_path)
    names = ["fine.png", "../private.png", str(private), "link.png", "up/private.png"]
    dataset = read("file,x\n" + "".join(f"{name},1\n" for name in names), images=folder)
    assert shades(dataset) == [1, None, None, None, None]


def test_pictures_alone_become_rows_that_are_compared_by_looks(make_zip, png):
    files = {
        f"{kind}/{n}.png": png(shade + n)
        for kind, shade in (("dark", 0), ("light", 200))
        for n in range(3)
    }
    dataset = read_dataset(make_zip(files))
    schema = guess_schema(dataset)
    assert schema.roles == {"image": Role.IMAGE, "folder": Role.LABEL}
    assert assign_ids(dataset, schema).tolist() == list(files)
    matrix = build_features(dataset, schema).matrix
    distances = np.linalg.norm(matrix - matrix[0], axis=1)
    assert distances[:3].max() * 10 < distances[3:].min()


def test_one_zip_may_hold_vectors_table_and_pictures(make_zip, png):
    vectors = io.BytesIO()
    np.save(vectors, np.eye(2))
    files = {
        "v.npy": vectors.getvalue(),
        "t.csv": "file,kind\nb,x\na,y\n",
        "a.png": png(1),
        "b.png": png(2),
    }
    dataset = read_dataset(make_zip(files))
    assert (dataset.vectors.tolist(), shades(dataset)) == ([[1, 0], [0, 1]], [2, 1])


def test_large_pictures_shrink_and_bad_ones_are_named(make_zip, png, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IMAGE_PIXELS", 500_000)
    files = {"big.png": png(5, (400, 800)), "huge.png": png(5, (800, 800)), "bad.png": b"no"}
    dataset = read_dataset(make_zip(files))
    assert Image.open(io.BytesIO(dataset.images["big.png"])).size == (192, 96)
    assert list(dataset.images) == ["big.png"]
    assert "'huge.png' in pictures.zip is too large: it has 640,000 pixels" in dataset.notes[0]
    assert "'bad.png' in pictures.zip is damaged" in dataset.notes[0]


def test_flattened_pictures_are_recognised_and_embeddings_are_not(tmp_path):
    digits, schema = load_example("digits")
    np.save(tmp_path / "pixels.npy", digits.vectors)
    np.save(tmp_path / "embedding.npy", np.random.default_rng(0).normal(size=(50, 64)))
    assert read_dataset(tmp_path / "pixels.npy").image_shape == (8, 8)
    assert read_dataset(tmp_path / "embedding.npy").image_shape is None
    drawn = np.asarray(Image.open(io.BytesIO(row_image(digits, schema, 3))))[::8, ::8]
    np.testing.assert_allclose(drawn.ravel(), digits.vectors[3] / 16 * 255, atol=0.5)
