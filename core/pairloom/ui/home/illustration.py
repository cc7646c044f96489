"""The drawing on the first screen: three clusters, a must-link and a cannot-link."""

from functools import cache

import numpy as np

from pairloom.ui.palette import cluster_colour

CLOUDS = ((0, 70, 125, 27, 70), (0, 185, 52, 19, 40), (1, 285, 135, 24, 70), (2, 395, 78, 25, 70))
"""The cluster, x, y, spread and number of points of each cloud."""
MUST, CANNOT = "#6366F1", "#E5484D"


@cache
def illustration() -> str:
    """Return an SVG whose colours suit a light page and a dark one."""
    random = np.random.default_rng(4)
    parts = []
    for cluster, x, y, spread, count in CLOUDS:
        points = random.normal(size=(count, 2))
        points = points[np.hypot(*points.T) < 2.1] * (spread, spread * 0.8) + (x, y)
        dots = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.4"/>' for x, y in points)
        parts.append(f'<g fill="{cluster_colour(cluster)}" opacity="0.8">{dots}</g>')
    parts.append(_link((88, 114), (176, 58), MUST, "none", "together", (96, 58)))
    parts.append(_link((300, 128), (382, 88), CANNOT, "6 5", "apart", (376, 146)))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 460 190">{"".join(parts)}</svg>'


def _link(
    a: tuple[int, int], b: tuple[int, int], colour: str, dashes: str, word: str, at: tuple[int, int]
) -> str:
    ends = "".join(f'<circle cx="{x}" cy="{y}" r="6" fill="white"/>' for x, y in (a, b))
    width = 22 + 7 * len(word)
    return (
        f'<g stroke="{colour}" stroke-width="2.5">'
        f'<path d="M{a[0]} {a[1]} L{b[0]} {b[1]}" stroke-dasharray="{dashes}"/>{ends}</g>'
        f'<rect x="{at[0] - width / 2}" y="{at[1] - 12}" width="{width}" height="24" rx="12" '
        f'fill="{colour}"/><text x="{at[0]}" y="{at[1] + 4.5}" text-anchor="middle" fill="white" '
        f'font-family="system-ui, sans-serif" font-size="13" font-weight="600">{word}</text>'
    )
