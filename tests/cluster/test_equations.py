"""The engine's parts against plain, dense transcriptions of their definitions."""

from itertools import combinations, product

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine, make_blobs
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from pairloom import LocalClustering
from pairloom.cluster.agreement import adjusted_rand, overlaps
from pairloom.cluster.evidence import FOLDS, Evidence
from pairloom.cluster.feature_bank import FeatureBank
from pairloom.cluster.kernels import gather, join, settle
from pairloom.cluster.learner import OFFSET, Learner
from pairloom.cluster.reference import printed_objective, solve_printed
from pairloom.cluster.trust import SLIP_RATE, weigh_answers
from pairloom.constraints import PairSet
from pairloom.graph.cells import Cells
from pairloom.graph.geometry import Geometry
from pairloom.graph.neighbours import nearest_neighbours
from pairloom.graph.weights import local_weights

X, Y = make_blobs(60, 4, centers=3, random_state=0)
MUST, CANNOT = [(0, 7), (7, 30)], [(1, 2), (0, 9)]


def pair_matrix(pairs):
    matrix = np.zeros((len(X), len(X)))
    for a, b in pairs:
        matrix[a, b] = matrix[b, a] = 1
    return matrix


def dense_objective(must, cannot, k=10, ridge=1.0):
    n, d = X.shape
    M = np.zeros((n, n))
    for i in range(n):
        near = np.argsort(np.linalg.norm(X - X[i], axis=1))[1 : k + 1]
        Xi = X[near].T
        M[i, near] = X[i] @ np.linalg.inv(Xi @ Xi.T + ridge * k * np.eye(d)) @ Xi
    Lm, Lc = (np.diag(W.sum(axis=1)) - W for W in map(pair_matrix, (must, cannot)))
    return (M - np.eye(n)).T @ (M - np.eye(n)) + Lm - Lc


def test_the_reference_objective_is_equation_7():
    found = printed_objective(X, MUST, CANNOT).toarray()
    np.testing.assert_allclose(found, dense_objective(MUST, CANNOT), atol=1e-10)


def test_the_reference_solver_finds_blobs_until_cannot_links_displace_them():
    assert adjusted_rand_score(Y, solve_printed(printed_objective(X), 3)) == 1
    cannot = [(a, a + 1) for a in range(0, 20, 2) if Y[a] != Y[a + 1]]
    spikes = np.linalg.eigh(dense_objective([], cannot))[1][:, :3]
    assert np.square(spikes[np.ravel(cannot)]).sum() > 0.9 * 3
    assert adjusted_rand_score(Y, solve_printed(printed_objective(X, None, cannot), 3)) < 0.9


def test_local_weights_are_kernel_ridge_regressions():
    neighbours = nearest_neighbours(X, 6)[0]
    for i, found in enumerate(local_weights(X.astype(np.float32), neighbours)):
        points = np.vstack([X[i], X[neighbours[i]]])
        squared = np.square(points - points[:, None]).sum(axis=2)
        kernel = np.exp(-squared / squared[0, 1:].mean())
        wanted = np.maximum(kernel[0, 1:] @ np.linalg.inv(kernel[1:, 1:] + np.eye(6)), 0)
        np.testing.assert_allclose(found, wanted / wanted.sum(), atol=1e-4)


def test_evidence_is_the_constraint_matrices_in_the_basis_less_each_folds_rows():
    n, cannot, must = len(X), [(1, 2), (0, 9)], [(5, 6), (11, 30)]
    view = Geometry.build(X, 0, lambda share, words: None).views[1]
    cells = Cells.build(view, np.ones(n), np.zeros(n, int), 12, 0)
    np.testing.assert_allclose(cells.basis().sum(axis=1), 1, atol=1e-5)
    pairs = PairSet.from_pairs(n, must, cannot)
    evidence = Evidence.from_pairs(pairs, pairs.rows, np.ones(len(pairs.rows), bool), np.ones(n))
    for fold, found in enumerate(evidence.between_cells(cells)):
        B = cells.basis().toarray() ** 2
        B /= B.sum(axis=1, keepdims=True)
        heard = [[(a, b) for a, b in kind if a % FOLDS != fold] for kind in (must, cannot)]
        for row, hub in heard[0]:
            B[hub] = (B[hub] + B[row]) / 2
        wanted = B.T @ (pair_matrix(heard[0]) - pair_matrix(heard[1])) @ B
        np.fill_diagonal(wanted, 0)
        np.testing.assert_allclose(found, wanted, atol=1e-5)


@pytest.mark.parametrize("m", [12, 150, 260])
def test_the_learner_is_gaussian_process_regression(m):
    rng = np.random.default_rng(m)
    values = rng.normal(size=(m + 5, 220 if m < 200 else 30)).astype(np.float32) / 10
    block = np.arange(values.shape[1]) % 3
    bank = FeatureBank(values, block, np.ones(3) / 3, *np.empty((3, 0)))
    targets = np.eye(2, dtype=np.float32)[(values[:m, block == 1].sum(axis=1) > 0).astype(int)]
    learner = Learner.fit(bank, values[:m], targets, np.ones(m))
    scaled = (values * learner.scales).astype(float)

    def peer(rows):
        kernel = DotProduct(np.sqrt(OFFSET), "fixed")
        return GaussianProcessRegressor(kernel, alpha=learner.noise).fit(
            scaled[rows], targets[rows]
        )

    wanted = peer(np.arange(m)).predict(scaled[m:])
    np.testing.assert_allclose(learner.predict(values[m:]), wanted, atol=2e-3)
    left_out = peer(np.arange(1, m)).predict(scaled[:1])[0]
    np.testing.assert_allclose(learner.held_out[0], left_out, atol=2e-3)
    assert m < 200 or learner.scales[:3].argmax() == 1


def test_agreement_is_the_adjusted_rand_index_of_many_rows():
    labellings = np.random.default_rng(0).integers(3, size=(3, 30)).cumsum(axis=0) // 2
    weights = np.arange(1, 31) * 40
    found = adjusted_rand(overlaps(labellings, weights / weights.sum()))
    for s, t in combinations(range(3), 2):
        rows = (np.repeat(labellings[each], weights) for each in (s, t))
        assert found[s, t] == pytest.approx(adjusted_rand_score(*rows), abs=1e-3)


def test_the_papers_method_is_the_dense_eigenproblem():
    X, _ = load_wine(return_X_y=True)
    X = X / X.std(axis=0)
    objective = printed_objective(X, MUST).toarray()
    vectors = normalize(np.linalg.eigh(objective)[1][:, :3])
    wanted = KMeans(3, n_init=10, random_state=0).fit_predict(vectors)
    model = LocalClustering(3, method="paper").fit(X, must_link=MUST)
    assert adjusted_rand_score(wanted, model.labels_) > 0.95
    assert (model.predict(X) == model.labels_).all()
    assert adjusted_rand_score(model.labels_, model.update(MUST, method="default").labels_) < 0.95


def random_problem(seed, m=14):
    rng = np.random.default_rng(seed)
    links, evidence = np.triu(rng.random((m, m)) ** 4, 1), np.triu(rng.normal(size=(m, m)), 1)
    symmetric = [(half + half.T).astype(np.float32) for half in (links, evidence)]
    return *symmetric, rng.integers(1, 30, m).astype(float)


@pytest.mark.parametrize("seed", range(8))
def test_join_takes_the_best_merge_at_every_step(seed):
    links, evidence, sizes = random_problem(seed)

    def score(pair):
        between, bulk = np.ix_(*pair), sizes[pair[0]].sum() * sizes[pair[1]].sum()
        return np.log(links[between].sum()) - 1.5 * np.log(bulk) + evidence[between].sum()

    clusters = [[i] for i in range(len(sizes))]
    while len(clusters) > 1:
        a, b = max(combinations(clusters, 2), key=score)
        clusters = [other for other in clusters if other not in (a, b)] + [a + b]
        labels = join(links, evidence, sizes, len(clusters), 1.5)[0]
        found = [np.flatnonzero(labels == k).tolist() for k in range(len(clusters))]
        assert sorted(found) == sorted(map(sorted, clusters))


@pytest.mark.parametrize("seed", range(4))
def test_settle_moves_each_cell_in_turn_to_its_best_cluster(seed):
    links, evidence, sizes = random_problem(seed)
    start = np.arange(len(sizes)) % 3
    wanted = start.copy()
    for i in range(len(sizes)):
        members = np.eye(3)[wanted]
        if (wanted == wanted[i]).sum() > 1:
            density = links[i] @ members / (sizes @ members)
            wanted[i] = (np.log(density) + 0.5 * evidence[i] @ members).argmax()
    labels, cut = settle(links, evidence, 0.5, sizes, start, sweeps=1)
    assert (labels == wanted).all()
    members = np.eye(3)[labels]
    np.testing.assert_allclose(gather(links, labels, 2), 2 * members.T @ links @ members, 1e-5)
    assert cut == pytest.approx(links[labels != labels[:, None]].sum(), rel=1e-4)


def test_trust_and_beliefs_match_enumeration_on_a_tree():
    prior = np.random.default_rng(0).dirichlet(np.ones(3), 4).astype(np.float32)
    pairs = PairSet.from_pairs(4, [(0, 1), (1, 3)], [(1, 2)])
    worlds = np.array(list(product(range(3), repeat=4)))
    holds = (worlds[:, pairs.pairs[:, 0]] == worlds[:, pairs.pairs[:, 1]]) == pairs.same
    chance = prior[np.arange(4), worlds].prod(axis=1)
    chance = chance * np.where(holds, 1 - SLIP_RATE, SLIP_RATE).prod(axis=1)
    chance /= chance.sum()
    support, trust = weigh_answers(pairs, prior)
    beliefs = normalize(prior * support, "l1")
    np.testing.assert_allclose(trust, chance @ holds, atol=0.01)
    np.testing.assert_allclose(beliefs, np.tensordot(chance, np.eye(3)[worlds], 1), atol=0.01)
