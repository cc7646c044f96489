"""The final map: umap-learn on our own neighbour graph, started from the provisional map."""

import io

import numpy as np
from scipy.linalg import orthogonal_procrustes

from pairloom.layout.distinct import N_NEIGHBOURS, Distinct
from pairloom.layout.provisional import normalise, sketch
from pairloom.numeric.progress import Progress

MESSAGE = "Refining the map"


def umap_layout(
    embedding: np.ndarray, draft: np.ndarray, seed: int = 0, progress: Progress | None = None
) -> np.ndarray:
    """Coordinates (n, 2) of every row, turned and scaled to lie over the provisional map."""
    progress = progress or (lambda share, message: None)
    progress(0.0, MESSAGE)
    distinct = Distinct.of(embedding, seed)
    return refined(distinct, seed, progress, draft[distinct.rows])


def refined(
    distinct: Distinct, seed: int, progress: Progress, like: np.ndarray | None = None
) -> np.ndarray:
    """Return every row's place, near to that of its distinct row in `like` if that is given.

    UMAP runs parallel numba code, so a threaded server must call this in a worker process.
    """
    # A draft made from a sample has folds that UMAP is slow to undo, and a new sketch has none.
    start = sketch(distinct.points, distinct.neighbours, like)
    if len(start) <= N_NEIGHBOURS + 1:  # the graph is complete, and says nothing
        return start[distinct.place]
    xy = _optimise(distinct, start, seed, progress)
    xy = normalise(np.where(np.isfinite(xy), xy, start))
    turn = orthogonal_procrustes(xy, start if like is None else like)[0]
    return (xy @ turn).astype(np.float32)[distinct.place]


def compile_umap(progress: Progress) -> None:
    """Start a map of ordinary size, for which numba compiles UMAP once and keeps it on disk.

    The first tiny map and the first large one each compile a little more, which holds up no other.
    """
    progress(0.0, "Preparing to refine the map (up to a minute, the first time)")
    points = np.random.default_rng(0).random((1100, 3), np.float32)
    distinct = Distinct.of(points, 0)
    _optimise(distinct, points[:, :2].copy(), 0, lambda share, message: None, n_epochs=22)


def _optimise(
    distinct: Distinct, start: np.ndarray, seed: int, progress: Progress, n_epochs: int = 0
) -> np.ndarray:
    from umap import umap_ as umap

    n = len(start)
    # From so good a start, trustworthiness on large data gains little after some 33 epochs.
    n_epochs = n_epochs or min(max(2_000_000 // n, 33), 400)
    random_state = np.random.RandomState(seed)
    # UMAP counts each row as its own first neighbour, and expects distances of ordinary size.
    rows = np.column_stack([np.arange(n, dtype=np.int32), distinct.neighbours])
    distances = np.pad(distinct.distances / (distinct.distances.max() or 1), [(0, 0), (1, 0)])
    directed = umap.fuzzy_simplicial_set(
        start,
        rows.shape[1],
        random_state,
        "euclidean",
        knn_indices=rows,
        knn_dists=distances,
        compatibility_layout=False,
        apply_set_operations=False,  # its own union takes nine seconds to compile
    )[0].tocsr()
    reverse = directed.T.tocsr()
    graph = directed + reverse - directed.multiply(reverse)
    # Few rows are drawn as large dots, which need room if each is to be clicked.
    a, b = umap.find_ab_params(spread=1.0, min_dist=0.4 if n <= 5000 else 0.1)
    return umap.simplicial_set_embedding(
        start,
        graph,
        n_components=2,
        initial_alpha=1.0,
        a=a,
        b=b,
        gamma=1.0,
        negative_sample_rate=5,
        n_epochs=n_epochs,
        init=start,
        random_state=random_state,
        metric="euclidean",
        metric_kwds={},
        densmap=False,
        densmap_kwds={},
        output_dens=False,
        optimizer="adam",
        good_initialization=True,
        # As good as the default, "balance", which takes four seconds more to compile.
        init_rescale="isotropic",
        init_scale_factor=1.5,
        tqdm_kwds={"disable": False, "file": _Epochs(n_epochs, progress), "bar_format": "{n}"},
    )[0]


class _Epochs(io.TextIOBase):
    """UMAP reports only through a tqdm bar; this is the file that the bar is written to."""

    def __init__(self, n_epochs: int, progress: Progress) -> None:
        self.n_epochs, self.progress = n_epochs, progress

    def write(self, text: str) -> int:
        if text.strip().isdigit():
            self.progress(0.1 + 0.9 * int(text) / self.n_epochs, MESSAGE)
        return len(text)
