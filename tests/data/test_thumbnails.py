import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist, squareform

from pairloom.data import build_features, guess_schema, read_dataset
from pairloom.errors import InputError
from pairloom.project import Library

SQUARE = np.pad(np.ones((16, 16), bool), 16)
NOISE = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)


def saved(pixels, kind="PNG", **options):
    file = io.BytesIO()
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    picture.save(file, kind, **options)
    return file.getvalue()


def drawn(dataset, name, mode="L"):
    return np.asarray(Image.open(io.BytesIO(dataset.images[name])).convert(mode)).astype(int)


def centre_and_corner(dataset, name):
    return drawn(dataset, name)[[24, 0], [24, 0]].tolist()


def cut_out(shade):
    return np.dstack([np.full((48, 48, 3), shade), SQUARE * 255]).astype(np.uint8)


def turned(kind):
    """Stored on its side, red to the left of blue, as a camera held upright stores it."""
    if kind == "HEIC":  # the decoder cannot write; pillow-heif saved the picture below
        return Path(__file__).with_name("turned.heic").read_bytes()
    picture, exif = Image.new("RGB", (64, 32), "blue"), Image.Exif()
    picture.paste("red", (0, 0, 32, 32))
    exif[274] = 6
    return saved(picture, kind, exif=exif.tobytes())


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC"])
def test_every_format_is_read_and_turned_upright(kind, make_zip):
    pixels = drawn(read_dataset(make_zip({f"a.{kind}": turned(kind)})), f"a.{kind}", "RGB")
    assert pixels.shape == (64, 32, 3)
    np.testing.assert_allclose(pixels[[8, 56], 16], [[255, 0, 0], [0, 0, 255]], atol=12)


@pytest.mark.parametrize(
    "white",
    [
        saved(cut_out(255)),
        saved(cut_out(255)[..., 2:]),
        saved(cut_out(255), "WEBP", lossless=True),
        saved(Image.fromarray(cut_out(255)), "GIF"),
        saved(np.where(SQUARE, 255, 254).astype(np.uint8), transparency=254),
    ],
    ids=["RGBA", "LA", "WebP", "GIF", "colour key"],
)
def test_white_on_transparent_shows_and_its_set_shares_the_backdrop(white, make_zip):
    dataset = read_dataset(make_zip({"white.png": white, "black.png": saved(cut_out(0))}))
    assert centre_and_corner(dataset, "white.png") == [255, 105]
    assert centre_and_corner(dataset, "black.png") == [0, 105]


def test_one_white_shape_leaves_the_others_on_white(make_zip):
    files = {f"{n}.png": saved(cut_out(n)) for n in (*range(20), 240)}
    dataset = read_dataset(make_zip(files))
    assert centre_and_corner(dataset, "0.png") == [0, 255]
    assert centre_and_corner(dataset, "240.png") == [240, 105]


def exposure(level, dtype=np.uint16, kind="PNG", unit=1, hot=None):
    values = (np.where(SQUARE, level, 500) * unit).astype(dtype)
    if hot is not None:
        values[3:5, 3:5] = values[:, 40] = hot
    return saved(values, kind)


@pytest.mark.parametrize(
    ("dtype", "kind", "unit", "hot"),
    [
        (np.uint16, "PNG", 1, 65535),
        (np.uint16, "PNG", 1, 0),
        (">u2", "TIFF", 10, 65535),
        (np.int32, "TIFF", 1000, 2**31 - 1),
        (np.float32, "TIFF", 1e-6, np.inf),
        (np.float32, "TIFF", 1, np.nan),
    ],
)
def test_deep_pictures_share_one_scale_that_no_hot_pixel_sets(dtype, kind, unit, hot, make_zip):
    files = {
        "dim.tif": exposure(700, dtype, kind, unit),
        "bright.tif": exposure(1500, dtype, kind, unit),
        "hot.tif": exposure(1500, dtype, kind, unit, hot),
    }
    dataset = read_dataset(make_zip(files))
    assert [centre_and_corner(dataset, name) for name in files] == [[51, 0], [255, 0], [255, 0]]


def test_one_overexposed_picture_does_not_darken_the_rest(make_zip):
    files = {f"{n}.png": exposure(1500) for n in range(5)} | {"flash.png": exposure(65535)}
    assert centre_and_corner(read_dataset(make_zip(files)), "0.png") == [170, 0]


def test_deep_pictures_that_differ_in_brightness_are_told_apart_by_it(make_zip):
    random, files = np.random.default_rng(0), {}
    for n, level in enumerate([600] * 6 + [4000] * 6):
        shape = np.roll(SQUARE, random.integers(-2, 3, 2), (0, 1))
        files[f"{n:02}.png"] = saved(random.poisson(np.where(shape, level, 300)).astype(np.uint16))
    dataset = read_dataset(make_zip(files))
    distances = squareform(pdist(build_features(dataset, guess_schema(dataset)).matrix))
    same = np.kron(np.eye(2), np.ones((6, 6))) == 1
    assert distances[same].mean() * 1.5 < distances[~same].mean()


def test_a_later_set_of_deep_pictures_is_compared_on_the_first_ones_scale(make_zip):
    first = read_dataset(make_zip({"bright.png": exposure(1500), "dim.png": exposure(700)}))
    features = build_features(first, guess_schema(first))
    later = read_dataset(make_zip({"dim too.png": exposure(700)}, "later.zip"))
    np.testing.assert_allclose(
        features.transform(later)[0, :256], features.matrix[1, :256], 0, 1e-3
    )


@pytest.mark.parametrize(
    "damaged",
    [
        b"",
        b"<html>Not found</html>",
        *(saved(NOISE, kind)[:-900] for kind in ("JPEG", "PNG", "GIF", "TIFF", "WEBP", "AVIF")),
        turned("HEIC")[:-40],
    ],
    ids=["empty", "text", "JPEG", "PNG", "GIF", "TIFF", "WebP", "AVIF", "HEIC"],
)
def test_a_damaged_picture_is_listed_and_the_rest_make_a_project(damaged, make_zip, png, home):
    files = {f"{n}.png": png(n * 50) for n in range(5)} | {"broken.jpg": damaged}
    dataset = read_dataset(make_zip(files))
    library = Library(home)
    stored = library.create(dataset, guess_schema(dataset), 2).dataset
    assert (stored.n_rows, list(stored.images)) == (6, list(files)[:5])
    assert stored.notes[0].startswith("Could not read 1 picture. 'broken.jpg' in pictures.zip")
    library.close()


def test_a_set_with_no_readable_picture_is_refused(make_zip):
    with pytest.raises(InputError, match=r"No picture in pictures\.zip can be read\. 'a\.png'"):
        read_dataset(make_zip({"a.png": b"no", "b.png": b""}))
