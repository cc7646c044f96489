"""The result of a comparison, in plain words."""

from collections.abc import Callable, Mapping

RAW, PCA, PLAIN, GUIDED = (
    "Original features",
    "Principal components",
    "Encoding",
    "Encoding with your pairs",
)
LEARNED = "Learned from your answers"
SMALLEST_GAP = 0.01
ERRORS = 2  # standard errors that a gap must exceed

GapError = Callable[[str, str], float]
"""The standard error of the difference between two named scores."""


def compare(first: str, second: str, scores: Mapping[str, float], error: GapError) -> str:
    """Return whether `first` "wins", "loses" or is within noise of `second`, a "tie"."""
    gap = scores[first] - scores[second]
    if abs(gap) <= max(ERRORS * error(first, second), SMALLEST_GAP):
        return "tie"
    return "wins" if gap > 0 else "loses"


def verdict(
    helps: str, task: str, scale: str, scores: Mapping[str, float], error: GapError
) -> tuple[str, str]:
    """Return how the encoding fares against the better baseline at `task`, and say it.

    A win says what it `helps`, since clusters are not among that: codes give all rows of a K-means
    cell one value, and so lose the nearest neighbours that the engine follows.
    """
    ours = GUIDED if GUIDED in scores else PLAIN
    rival, other = sorted((RAW, PCA), key=lambda name: -scores[name])
    outcome = compare(ours, rival, scores, error)
    opening = {
        "wins": f"The encoding helps {helps}.",
        "loses": "The encoding does not help here.",
        "tie": "The encoding makes no clear difference.",
    }[outcome]
    ending = {
        "wins": " Clusters are another matter: those made from the codes are usually worse.",
        "loses": f" The {rival.lower()} are the better choice.",
        "tie": " The gap to the better of those is within noise.",
    }[outcome]
    words = (
        f"{opening} For {task}, it scores {scores[ours]:.2f}, against {scores[rival]:.2f} for the"
        f" {rival.lower()} and {scores[other]:.2f} for the {other.lower()} ({scale}).{ending}"
    )
    if ours == GUIDED:
        effect = {"wins": "help", "loses": "do harm", "tie": "make no clear difference"}
        change = effect[compare(GUIDED, PLAIN, scores, error)]
        words += (
            f" On rows that they do not touch, your pairs {change}:"
            f" without them it scores {scores[PLAIN]:.2f}."
        )
    if LEARNED in scores:
        best = max(ours, rival, key=lambda name: scores[name])
        standing = {"wins": "better than", "loses": "below", "tie": "level with"}
        words += (
            f" What the app learned from your answers scores {scores[LEARNED]:.2f} on rows that it"
            f" was told nothing about, {standing[compare(LEARNED, best, scores, error)]} the best"
            " of these."
        )
    return outcome, words
