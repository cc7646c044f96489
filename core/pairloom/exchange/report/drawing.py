"""The geometry of the report's two kinds of figure. The template turns it into SVG."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pairloom.project import ASIDE, Snapshot

WIDTH, HEIGHT, MARGIN = 1000, 820, 45
MAX_POINTS, MAX_LINKS, MAX_BADGES = 20_000, 300, 150
CURVE_COLOURS = ("#8A90A0", "#E69F00", "#0072B2", "#009E73", "#D55E00")
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 50, 580, 15, 265

Colour = Callable[[int], str]


@dataclass(frozen=True)
class Map:
    dots: list[tuple[str, str]]
    """For each cluster, its colour and a path of its points."""
    dot_size: float
    badges: list[tuple[int, int, int]]
    """The x, y and number of the largest clusters."""
    badge_size: int
    links: list[tuple]
    """For each pair, whether it is a must-link, then the x and y of both ends."""


def draw_map(xy: np.ndarray, snapshot: Snapshot, colour: Colour) -> Map:
    """Points by cluster and the latest pairs. Large data is sampled, alike for every snapshot."""
    low, high = xy.min(axis=0), xy.max(axis=0)
    size = np.array([WIDTH, HEIGHT])
    scale = ((size - 2 * MARGIN) / np.maximum(high - low, 1e-9)).min()
    places = (size / 2 + (xy - (low + high) / 2) * scale * [1, -1]).round().astype(int)
    shown = np.random.default_rng(0).permutation(len(xy))[:MAX_POINTS]
    dots = []
    badges: list[tuple[int, int, int]] = []
    badge_size = int(np.clip(190 / max(len(snapshot.sizes), 1) ** 0.5, 16, 30))
    largest_first = sorted(snapshot.sizes, key=lambda cluster: -snapshot.sizes[cluster])
    for cluster in [ASIDE, *largest_first]:
        points = places[shown[snapshot.labels[shown] == cluster]]
        if not len(points):
            continue
        dots.append((colour(cluster), "".join(f"M{x} {y}h0" for x, y in points.tolist())))
        if cluster != ASIDE and len(badges) < MAX_BADGES:
            badges.append((*_clear_spot(points, badges, badge_size), cluster + 1))
    links = [
        (pair.same, *places[pair.row_a].tolist(), *places[pair.row_b].tolist())
        for pair in snapshot.pairs[-MAX_LINKS:]
    ]
    dot_size = round(float(np.clip(330 / len(shown) ** 0.5, 3.5, 15)), 1)
    return Map(dots, dot_size, badges, badge_size, links)


def _clear_spot(
    points: np.ndarray, badges: list[tuple[int, int, int]], size: int
) -> tuple[int, int]:
    """Return the place nearest a cluster's most central point where its number covers no other."""
    centre = points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]
    steps = np.indices((25, 25)).reshape(2, -1).T - 12
    spots = centre + steps[np.argsort(np.hypot(*steps.T), kind="stable")] * size // 4
    gaps = np.abs(spots[:, None] - np.reshape(badges, (-1, 3))[:, :2])
    x, y = spots[(gaps >= [1.4 * size, size]).any(axis=2).all(axis=1).argmax()]
    return int(x), int(y)


def draw_curves(result: dict[str, Any]) -> dict[str, Any]:
    """The encoder's learning curves: AUC with its error, against a doubling number of labels."""
    lowest = min(0.5, *(min(np.subtract(s["auc"], s["auc_error"])) for s in result["scores"]))
    floor = np.floor(lowest * 10) / 10
    steps = np.log2(result["sizes"])
    xs = np.interp(steps, [0, max(steps[-1], 1)], [PLOT_LEFT, PLOT_RIGHT]).round(1)

    def heights(auc: Any) -> np.ndarray:
        return np.interp(auc, [floor, 1], [PLOT_BOTTOM, PLOT_TOP]).round(1)

    def line(auc: Any, step: int = 1) -> str:
        return " ".join(f"{x},{y}" for x, y in list(zip(xs, heights(auc), strict=True))[::step])

    curves = []
    for index, score in enumerate(result["scores"]):
        auc, error = np.array(score["auc"]), np.array(score["auc_error"])
        band = f"{line(auc + error)} {line(auc - error, -1)}"
        colour = CURVE_COLOURS[index % len(CURVE_COLOURS)]
        curves.append(score | {"colour": colour, "line": line(auc), "band": band})
    levels = np.arange(floor, 1.01, 0.1)
    return {
        "curves": curves,
        "ceiling": line(result["ceiling"]["auc"]) if result.get("ceiling") else "",
        "columns": list(zip(xs, result["sizes"], strict=True)),
        "levels": list(zip(heights(levels), levels, strict=True)),
        "left": PLOT_LEFT,
        "right": PLOT_RIGHT,
        "bottom": PLOT_BOTTOM,
    }
