import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from pairloom import StochasticKMeansEncoder, alc_score
from pairloom.constraints import PairSet
from pairloom.data import Dataset, Role, Schema
from pairloom.encode import study
from pairloom.encode.labels import Labels
from pairloom.encode.recipes import settings_for
from pairloom.encode.study import Plan
from pairloom.encode.verdict import GUIDED, PCA, PLAIN, RAW, verdict
from pairloom.errors import InputError


def plan(y=None, k=4, **options):
    labels = None if y is None else Labels.from_codes("kind", y, list("abcd")[: y.max() + 1])
    return Plan("general", {"n_clusters": k, "n_runs": 8, "n_components": 2}, labels, **options)


def run(X, plan):
    shares = []
    found = study.run_study(X, plan, lambda share, words: shares.append(share))
    assert (np.diff([0, *shares, 1]) > -1e-9).all()
    json.dumps(found.summary.to_dict(), allow_nan=False)
    return found


def true_pairs(y, count):
    pairs = np.random.default_rng(0).permutation(len(y))[: 2 * count].reshape(-1, 2)
    same = y[pairs[:, 0]] == y[pairs[:, 1]]
    return PairSet.from_pairs(len(y), pairs[same], pairs[~same])


@pytest.fixture
def ring():
    centres = [[0, 0], [0, 8], [7, -4], [-7, -4]]
    X, group = make_blobs([150, 50, 50, 50], centers=centres, random_state=0)
    return X, (group > 0).astype(int)


def test_a_study_reports_what_the_library_gives_on_the_labelled_rows(ring):
    X, y = ring
    y[::3] = -1
    summary = run(X, plan(y)).summary
    codes = StochasticKMeansEncoder(4, 8, 2).fit_transform(X)[y >= 0]
    scores = {score["name"]: score["alc"] for score in summary.scores}
    assert scores[PLAIN] == summary.growth[-1]["alc"] == alc_score(codes, y[y >= 0])
    assert scores[RAW] == alc_score(X[y >= 0], y[y >= 0])
    assert summary.single_runs[1]["alc"] == alc_score(codes[:, 4:8], y[y >= 0])
    assert [(c["name"], c["rows"]) for c in summary.classes] == [
        ("a", (y == 0).sum()),
        ("b", (y == 1).sum()),
    ]
    assert summary.outcome == "wins"
    assert summary.verdict.startswith("The encoding helps a classifier.")
    assert "Clusters are another matter" in summary.verdict


def test_a_loss_is_called_a_loss():
    X = np.random.default_rng(0).normal(size=(300, 3)) * [2, 2, 1.5]
    summary = run(X, plan((X[:, 2] > 0).astype(int))).summary
    assert summary.outcome == "loses"
    assert summary.verdict.startswith("The encoding does not help here.")


def test_a_handful_of_random_labels_seldom_gives_a_verdict():
    rngs = map(np.random.default_rng, range(8))
    found = [run(rng.random((16, 2)), plan(np.arange(16) % 2)) for rng in rngs]
    assert sum(each.summary.outcome == "tie" for each in found) >= 6


@pytest.mark.parametrize(("error", "outcome"), [(0.01, "wins"), (0.02, "tie")])
def test_a_gap_within_noise_is_no_win(error, outcome):
    scores = {RAW: 0.5, PCA: 0.6, PLAIN: 0.63}
    found, words = verdict("it", "it", "scale", scores, lambda a, b: error)
    assert (found, "within noise" in words) == (outcome, outcome == "tie")


def test_a_search_never_sees_the_labels_it_is_scored_on(ring, monkeypatch):
    X, y = ring
    asked = plan(y, k=2, search=True)
    asked = replace(asked, labels=replace(asked.labels, repeats=30))
    scored, exam = [], Labels.exam.func
    monkeypatch.setattr(
        Labels, "exam", property(lambda self: scored.append(self.rows) or exam(self))
    )
    monkeypatch.setattr("pairloom.encode.search.RUNS", 3)
    summary = run(X, asked).summary
    first, second = {frozenset(rows.tolist()) for rows in scored}
    assert (len(first), len(second), first & second) == (150, 150, set())
    assert summary.parameters["n_clusters"] == summary.search[0]["clusters"] >= 4
    assert summary.search[0]["alc"] == max(trial["alc"] for trial in summary.search)


def test_runs_with_pairs_are_scored_on_untouched_rows(ring):
    X, y = ring
    pairs = true_pairs(y, 30)
    found = run(X, plan(y, respected=pairs, evidence=pairs))
    assert [score["name"] for score in found.summary.scores] == [RAW, PCA, PLAIN, GUIDED]
    assert found.summary.scored_rows == 240
    assert GUIDED not in [score["name"] for score in found.summary.pairs["scores"]]
    assert (
        (found.runs[:, pairs.pairs[:, 0]] == found.runs[:, pairs.pairs[:, 1]]) == pairs.same
    ).all()


def test_without_labels_only_pairs_count_as_evidence():
    X, y = make_blobs(200, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    assert run(X, plan(k=3)).summary.outcome == "unscored"
    assert run(X, plan(k=3, evidence=true_pairs(y, 4))).summary.outcome == "unscored"
    summary = run(X, plan(k=3, evidence=true_pairs(y, 40))).summary
    assert (summary.scores, summary.outcome) == ([], "tie")
    assert summary.pairs["scores"][-1]["auc"] > 0.95


def test_runs_get_no_credit_for_pairs_they_were_told():
    rng = np.random.default_rng(0)
    pairs = true_pairs(rng.integers(2, size=400), 150)
    summary = run(rng.random((400, 2)), plan(respected=pairs, evidence=pairs)).summary
    guided = summary.pairs["scores"][-1]
    assert guided["name"] == GUIDED
    assert guided["auc"] < 0.7


def test_cannot_links_get_the_clusters_they_need(ring):
    triangle = PairSet.from_pairs(300, None, [(0, 1), (1, 2), (0, 2)])
    found = run(ring[0], plan(k=2, respected=triangle))
    assert found.n_clusters == 3
    assert "do not fit in 2 clusters" in found.summary.notes[0]


def test_a_label_column_is_taken_out_of_the_features():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    table = pd.DataFrame({"x": rng.random(200), "z": rng.random(200), "kind": y}).astype(str)
    schema = Schema({"x": Role.NUMBER, "z": Role.NUMBER, "kind": Role.CATEGORY})
    found = study.run_study_without("kind", Dataset("t", table), schema, plan(y), lambda *_: None)
    assert max(score["alc"] for score in found.summary.scores) < 0.15


def test_few_rows_and_tiny_classes_give_a_result_or_the_cause():
    X, y = make_blobs(20, centers=2, random_state=0)
    y[0] = 2
    notes = " ".join(run(X, plan(y)).summary.notes)
    assert "only 20 labelled rows" in notes
    assert "fewer than 5 rows (1 here)" in notes
    with pytest.raises(InputError, match=r"“kind”: .* only one class"):
        run(X, plan(y * 0))


def test_text_is_not_weighted_twice():
    assert settings_for("text", np.eye(4), 2)["tfidf"]
    assert not settings_for("text", np.eye(4) / 3, 2)["tfidf"]
