"""Data sets that open with one click and no network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pairloom.data.dataset import Dataset
from pairloom.data.schema import Role, Schema
from pairloom.data.support_messages import INTENTS, support_messages
from pairloom.data.tiles import SIDE, tiles
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError


@dataclass(frozen=True)
class Example:
    title: str
    blurb: str
    n_clusters: int
    credit: str
    load: Callable[[], tuple[pd.DataFrame, np.ndarray | None, Schema]]
    image_shape: tuple[int, ...] | None = None
    goal: str = ""
    """What to sort the rows by, where the first map goes by something else."""


def _tiles(goal: str) -> tuple[pd.DataFrame, np.ndarray | None, Schema]:
    traits, pixels = tiles()
    return traits[[goal]], pixels, Schema({goal: Role.LABEL})


def _tiles_by(goal: str, blurb: str) -> Example:
    credit = "These pictures are synthetic: Pairloom drew them."
    load = partial(_tiles, goal)
    return Example(f"Tiles by {goal}", blurb, 3, credit, load, (SIDE, SIDE, 3), goal)


def _digits() -> tuple[pd.DataFrame, np.ndarray | None, Schema]:
    from sklearn.datasets import load_digits

    pixels, digit = load_digits(return_X_y=True)
    return (
        pd.DataFrame({"digit": digit}).astype("str"),
        pixels.astype(np.uint8),
        Schema({"digit": Role.LABEL}),
    )


def _wine() -> tuple[pd.DataFrame, np.ndarray | None, Schema]:
    from sklearn.datasets import load_wine

    wine = load_wine()
    names = [name.replace("_", " ") for name in wine.feature_names]
    table = pd.DataFrame(wine.data, columns=names).map("{:g}".format)
    table["cultivar"] = np.array(["A", "B", "C"])[wine.target]
    return table, None, Schema(dict.fromkeys(names, Role.NUMBER) | {"cultivar": Role.LABEL})


def _support() -> tuple[pd.DataFrame, np.ndarray | None, Schema]:
    roles = {"ticket": Role.ID, "message": Role.TEXT, "intent": Role.LABEL}
    return support_messages(), None, Schema(roles)


EXAMPLES = {
    "shapes": _tiles_by("shape", "Ring, triangle or cross, whatever the colour."),
    "borders": _tiles_by("border", "Frame, corner dots or side bars, whatever the colour."),
    "digits": Example(
        "Handwritten digits",
        "1,797 small pictures. Teach it that two ways of writing a 1 are the same digit.",
        10,
        "Handwritten digits by Alpaydin and Kaynak (UCI), as shipped with scikit-learn.",
        _digits,
        (8, 8),
    ),
    "wine": Example(
        "Italian wines",
        "A table of 178 wines with 13 laboratory measurements, from three kinds of grape.",
        3,
        "Wine measurements by Forina and others (UCI), as shipped with scikit-learn.",
        _wine,
    ),
    "support": Example(
        "Support messages (synthetic)",
        "640 made-up messages to an online shop. Sort them by what the customer wants.",
        len(INTENTS),
        "These messages and their intents are synthetic: they were made from templates.",
        _support,
    ),
}


def load_example(name: str) -> tuple[Dataset, Schema]:
    """Return an example and its roles. Each has its true classes as the label column."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example {quoted(name)}. Try {listed(EXAMPLES)}.")
    example = EXAMPLES[name]
    table, pixels, schema = example.load()
    notes, shape = (example.credit,), example.image_shape
    return Dataset(example.title, table, pixels, notes=notes, image_shape=shape), schema
