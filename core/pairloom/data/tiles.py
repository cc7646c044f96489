"""Made-up pictures with a colour, a shape and a border, each independent of the other two."""

from functools import cache

import numpy as np
import pandas as pd

N_TILES, SIDE = 540, 32
COLOURS = np.array([[205, 62, 60], [30, 140, 84], [48, 96, 205]])
SHAPES = ("ring", "triangle", "cross")
BORDERS = ("frame", "corner dots", "side bars")
SHIFT, TURN, SIZES, TINT, WHITENESS = 0.03, 0.05, (0.51, 0.57), 3, 0.6
"""No two tiles are alike: these say how far they vary, on a tile that spans -1 to 1."""


@cache
def tiles() -> tuple[pd.DataFrame, np.ndarray]:
    """Return each tile's `colour` number, `shape` and `border`, and its RGB pixels as one row."""
    rng = np.random.default_rng(0)
    colour, shape, border = np.unravel_index(rng.permutation(N_TILES) % 27, (3, 3, 3))
    x, y = np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2)

    def shifted(axis: np.ndarray) -> np.ndarray:
        return axis - rng.normal(0, SHIFT, (N_TILES, 1, 1))

    size = rng.uniform(*SIZES, (N_TILES, 1, 1))
    turned = (shifted(x) + 1j * shifted(y)) * np.exp(1j * rng.normal(0, TURN, size.shape))
    outside = np.minimum(
        size * np.choose(shape[:, None, None], _shapes(turned / size)),
        np.choose(border[:, None, None], _borders(abs(shifted(x)), abs(shifted(y)))),
    )
    ink = WHITENESS * (0.5 - outside * SIDE / 2).clip(0, 1)[..., None]  # soft over one pixel
    ground = (COLOURS[colour] + rng.normal(0, TINT, (N_TILES, 3)))[:, None, None]
    pixels = (ground + ink * (255 - ground)).round().astype(np.uint8)
    traits = {"colour": colour, "shape": np.take(SHAPES, shape), "border": np.take(BORDERS, border)}
    return pd.DataFrame(traits).astype("str"), pixels.reshape(N_TILES, -1)


def _shapes(point: np.ndarray) -> list[np.ndarray]:
    """Return how far each point, a complex number, lies outside each of the `SHAPES`."""
    across, down = abs(point.real), point.imag
    return [
        abs(abs(point) - 0.8) - 0.2,
        np.maximum(down - 0.8, 0.87 * across - 0.49 * (down + 1.05)),
        np.maximum(abs(across - abs(down)) - 0.3, across + abs(down) - 1.7) / np.sqrt(2),
    ]


def _borders(across: np.ndarray, down: np.ndarray) -> list[np.ndarray]:
    """The same for the `BORDERS`, given the distances from the middle."""
    return [
        abs(np.maximum(across, down) - 0.84) - 0.04,
        np.hypot(across - 0.74, down - 0.74) - 0.16,
        np.maximum(abs(across - 0.8) - 0.09, down - 0.5),
    ]
