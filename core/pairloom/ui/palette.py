"""Cluster colours that stay apart on light and dark pages, and for colour-blind eyes."""

from functools import cache

import numpy as np

N_COLOURS = 160
ASIDE_COLOUR = "#9AA0AE"
# Five of Okabe and Ito's colours. The rest are picked to differ from those before them.
FIRST = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9")

# In linear RGB: typical vision, then protanopia and deuteranopia (Machado et al., 2009).
VISIONS = np.array(
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    ]
)
TYPICAL_VISION_WEIGHT = 0.6  # asks for wider gaps where the eye can see them
# Linear RGB to Oklab, where distance follows perceived difference (Ottosson, 2020).
TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
TO_LAB = np.array([[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])


def cluster_colour(cluster: int) -> str:
    return ASIDE_COLOUR if cluster < 0 else _palette()[cluster % N_COLOURS]


def appearance(rgb: np.ndarray) -> np.ndarray:
    """Return (visions, colours, 3) Oklab coordinates for (colours, 3) values of 0 to 255."""
    seen = (rgb / 255) ** 2.2 @ VISIONS.transpose(0, 2, 1)
    return np.cbrt(seen.clip(0, 1) @ TO_CONES.T) @ TO_LAB.T


@cache
def _palette() -> list[str]:
    first = np.array([list(bytes.fromhex(colour[1:])) for colour in FIRST])
    grid = np.indices((16, 16, 16)).reshape(3, -1).T * 17
    lightness, a, b = appearance(grid)[0].T
    chroma = np.hypot(a, b)
    usable = (lightness > 0.47) & (lightness < 0.83) & (chroma > 0.07) & (chroma < 0.2)
    candidates = np.vstack([first, grid[usable]])
    lab = appearance(candidates)
    lab[0] *= TYPICAL_VISION_WEIGHT
    chosen, gap = [], np.full(len(candidates), np.inf)
    for count in range(N_COLOURS):
        chosen.append(count if count < len(FIRST) else int(gap.argmax()))
        gap = np.minimum(gap, np.linalg.norm(lab - lab[:, chosen[-1:]], axis=2).min(axis=0))
    return [f"#{bytes(rgb).hex().upper()}" for rgb in candidates[chosen].tolist()]
