"""Encode a data set and find out whether it helped: the work behind the page and the command."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pairloom.constraints import PairSet
from pairloom.data import FEATURE_ROLES, Dataset, Role, Schema, build_features
from pairloom.encode import diagnostics, ensemble_scores
from pairloom.encode.encoder import StochasticKMeansEncoder
from pairloom.encode.guidance import clusters_needed
from pairloom.encode.labels import MAX_SCORED_ROWS, Labels, sample_rows
from pairloom.encode.preparation import Preparation
from pairloom.encode.recipes import capped, describe
from pairloom.encode.search import search
from pairloom.encode.summary import PairEvidence, SearchTrial, Summary
from pairloom.encode.verdict import GUIDED, LEARNED, PCA, PLAIN, RAW
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix, as_matrix
from pairloom.numeric.progress import Progress, part_of

BASELINE = {"n_components": 50}
UNSCORED = (
    "The encoding is ready, but there is nothing independent to check it against. Label some rows,"
    f" choose a column of known classes, or give {diagnostics.MIN_PAIRS} must-links and as many"
    " cannot-links."
)


@dataclass(frozen=True, eq=False)
class Plan:
    recipe: str
    parameters: dict[str, Any]
    labels: Labels | None = None
    search: bool = False
    respected: PairSet | None = None
    """The pairs that every run must keep."""
    evidence: PairSet | None = None
    """The pairs that are the expert's own judgement, and so can test an encoding."""
    seed: int = 0
    learned: np.ndarray | None = None
    """The `scored_rows`, as represented by an engine that was told nothing about them."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
    runs: np.ndarray
    """(T, n) each row's cluster in each run."""
    n_clusters: int
    stability: np.ndarray
    summary: Summary = field(repr=False)


def run_study_without(
    column: str, dataset: Dataset, schema: Schema, plan: Plan, progress: Progress
) -> Study:
    """Like `run_study`, on features that are built afresh without the label column."""
    was_feature = schema.roles[column] in FEATURE_ROLES
    schema = schema.with_role(column, Role.DISPLAY)
    study = run_study(
        build_features(dataset, schema, part_of(progress, 0, 0)).matrix, plan, progress
    )
    if was_feature:
        study.summary.notes.append(
            f"“{column}” was left out of the features, as it holds the labels."
        )
    return study


def run_study(X: Matrix, plan: Plan, progress: Progress) -> Study:
    """Encode the rows of `X`, and score the result on whatever evidence the plan has."""
    X, notes, searched = as_matrix(X), list[str](), list[SearchTrial]()
    choosing, labels = _divided(plan, notes)
    baselines = [BASELINE, plan.parameters] if plan.parameters["n_components"] else [BASELINE]
    if choosing:
        trials, best = search(X, choosing, plan.recipe, plan.parameters, part_of(progress, 0, 0.6))
        plan = replace(plan, recipe=trials[0].recipe, parameters=trials[0].parameters)
        baselines, progress = [best], part_of(progress, 0.6, 1)
        searched = [trial.listed for trial in trials]
    plan = _made_to_fit(plan, X, notes)

    wanted = {PLAIN: None, GUIDED: plan.respected} if plan.respected else {PLAIN: None}
    encodings, share = {}, 0.45 / len(wanted)
    for done, (name, pairs) in enumerate(wanted.items()):
        runs, errors = _encode(X, plan, pairs, part_of(progress, done * share, (done + 1) * share))
        encodings[name] = runs

    progress(0.45, "Comparing the runs")
    stability = ensemble_scores.stability(runs)
    summary = Summary(
        recipe=plan.recipe,
        parameters=plan.parameters,
        method=_method(plan),
        respects_pairs=bool(plan.respected),
        stability=float(stability.mean()),
        outcome="unscored",
        verdict=UNSCORED,
        search=searched,
    )
    if labels:
        progress(0.5, "Scoring the original features")
        curves = {RAW: labels.score(X)}
        progress(0.55, "Scoring the principal components")
        tried = [
            (labels.exam.curve(_components(X, b, plan.seed, labels.rows)), b) for b in baselines
        ]
        curves[PCA], baseline = max(tried, key=lambda each: each[0].alc)
        summary.baseline = describe(capped(baseline, X) | {"metric": "euclidean"})
        if plan.learned is not None:
            curves[LEARNED] = labels.exam.curve(plan.learned)
        progress(0.6, "Scoring the encoding")
        curves |= {name: labels.score_runs(found) for name, found in encodings.items()}
        summary = diagnostics.against_labels(summary, labels, curves)
        summary = diagnostics.run_by_run(
            summary, labels, runs, errors, curves[name], part_of(progress, 0.65, 0.95)
        )
    summary.pairs = _pair_evidence(X, plan, encodings[PLAIN], notes, part_of(progress, 0.95, 1))
    if summary.pairs and not labels:
        summary.outcome, summary.verdict = summary.pairs["outcome"], summary.pairs["verdict"]
    summary.notes = [*notes, *plan.notes]
    return Study(runs, plan.parameters["n_clusters"], stability, summary)


def scored_rows(plan: Plan) -> Labels:
    """Return the labels that the scores of a plan with labels will come from."""
    _, labels = _divided(plan, [])
    assert labels
    return labels


def _method(plan: Plan) -> str:
    n_runs, n_clusters = plan.parameters["n_runs"], plan.parameters["n_clusters"]
    return (
        f"Each row was encoded by its cluster in {n_runs:,} K-means runs of {n_clusters:,}"
        f" clusters, started from random rows, on {describe(plan.parameters)}"
        + (f", with all {len(plan.respected):,} pairs holding." if plan.respected else ".")
    )


def _divided(plan: Plan, notes: list[str]) -> tuple[Labels | None, Labels | None]:
    """Return the labels that a search chooses on, if there is one, and those that are reported."""
    labels, choosing = plan.labels, None
    if labels is None:
        if plan.search:
            raise InputError("A search needs a column of known classes to choose by.")
        return None, None
    where = labels.title[0].upper() + labels.title[1:]
    if plan.respected:
        labels, where = (
            labels.without(plan.respected.rows),
            f"{where}, on rows that no pair touches",
        )
    if plan.search:
        (choosing, labels), where = labels.halves(), f"{where}, halved for the search"
        notes.append(
            "The settings were chosen on half of the labelled rows and scored on the rest."
        )
    if len(labels.rows) > MAX_SCORED_ROWS:
        notes.append(
            f"The scores use a sample of {MAX_SCORED_ROWS:,} of {len(labels.rows):,} rows."
        )
    labels = labels.sample()
    try:
        sizes = [part.exam.sizes for part in (labels, choosing) if part]
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    if sizes[0][-1] < 64:
        notes.append(f"With only {len(labels.rows)} labelled rows, the curves are short and rough.")
    if tiny := int((np.bincount(labels.exam.classes) < 5).sum()):
        notes.append(f"Classes with fewer than 5 rows ({tiny:,} here) have unreliable scores.")
    return choosing, labels


def _made_to_fit(plan: Plan, X: Matrix, notes: list[str]) -> Plan:
    asked = plan.parameters["n_clusters"]
    needed = clusters_needed(plan.respected, asked) if plan.respected else asked
    if needed > asked:
        notes.append(f"Your cannot-links do not fit in {asked} clusters, so each run has {needed}.")
    return replace(plan, parameters=capped(plan.parameters, X) | {"n_clusters": needed})


def _encode(
    X: Matrix, plan: Plan, pairs: PairSet | None, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    encoder = StochasticKMeansEncoder(**plan.parameters, random_state=plan.seed)
    must, cannot = (pairs.pairs[pairs.same], pairs.pairs[~pairs.same]) if pairs else (None, None)
    return encoder.fit_runs(X, must, cannot, progress), encoder.errors_


def _components(X: Matrix, parameters: dict[str, Any], seed: int, rows: np.ndarray) -> Matrix:
    return Preparation.fit(X, parameters, seed).apply(X[rows])


def _pair_evidence(
    X: Matrix, plan: Plan, plain: np.ndarray, notes: list[str], progress: Progress
) -> PairEvidence | None:
    """Test on the expert's pairs. Runs that were told a pair are never tested on its rows."""
    if not plan.evidence or not diagnostics.enough_pairs(plan.evidence.same):
        return None
    pairs, same, guided = plan.evidence.pairs, plan.evidence.same, {}
    if plan.respected and plan.labels is None:
        rows = plan.evidence.rows
        held = rows[sample_rows(len(rows), 2 * len(rows) // 3, plan.seed)]
        tested = np.isin(pairs, held).all(axis=1)
        told = ~np.isin(plan.respected.pairs, pairs[tested]).any(axis=1)
        if told.any() and diagnostics.enough_pairs(same[tested]):
            kinds = (plan.respected.same & told, ~plan.respected.same & told)
            fewer = PairSet.from_pairs(X.shape[0], *(plan.respected.pairs[kind] for kind in kinds))
            pairs, same = pairs[tested], same[tested]
            guided[GUIDED] = ensemble_scores.shared_runs(
                _encode(X, plan, fewer, progress)[0], pairs
            )
            notes.append(f"Test runs were given {len(fewer):,} of your pairs and scored on others.")
        else:
            notes.append(
                "There are too few pairs to hold some back, so the score is for runs without them."
            )
    components = _components(X, BASELINE, plan.seed, pairs.ravel())
    similarities = {
        RAW: ensemble_scores.closeness(X, pairs),
        PCA: ensemble_scores.closeness(components, np.arange(pairs.size).reshape(-1, 2)),
        PLAIN: ensemble_scores.shared_runs(plain, pairs),
    }
    return diagnostics.against_pairs(similarities | guided, same)
