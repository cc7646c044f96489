"""The choices before a run: the label column in plain sight, the rest tucked away."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st

from pairloom.data import Role, column_codes
from pairloom.encode.code_features import uncoded
from pairloom.encode.encoder import CHOICES
from pairloom.encode.labels import Labels
from pairloom.encode.recipes import RECIPES, SPARE_CLUSTERS, settings_for
from pairloom.encode.study import Plan
from pairloom.encode.summary import Summary
from pairloom.insight.own_labels import Own, own_labels
from pairloom.project import Project, Snapshot
from pairloom.project.source import Source
from pairloom.ui.encoder.answers import respected_pairs
from pairloom.ui.encoder.staleness import same_data

MAX_CLUSTERS, MAX_RUNS, MAX_COMPONENTS = 500, 500, 300
VARIANTS = {
    "component_scaling": "Scale of the components",
    "pca": "Components from",
    "metric": "Distance",
}
SWITCHES = {"normalise_rows": "Give rows equal length", "standardise": "Standardise features"}
OWN = {"My labels: rows placed by hand": Own.PLACED, "My labels, names and sign-offs": Own.ALL}
NO_LABELS = "My pairs (no labels)"
RESPECT = (
    "The codes keep together what you put together, and learn from it what matters."
    " Labels that the result is checked against are held back."
)
ENOUGH_OWN, ENOUGH_EACH = 20, 3

_last_column: WeakKeyDictionary[Source, Labels] = WeakKeyDictionary()


def choose_plan(project: Project, snapshot: Snapshot, last: Summary | None) -> Plan:
    """Draw the controls, preset to the `last` result's settings, and return what they ask for."""
    labels = _labels(snapshot, last)
    answers, stamp = respected_pairs(snapshot, labels), last.stamp if last else ""
    respect = st.toggle(
        "Respect my pairs and labels",
        value=bool(last and last.respects_pairs),
        disabled=answers is None,
        help=RESPECT if answers else "Label or link some rows on the map first.",
    )
    with st.popover("Settings", icon=":material/tune:"):
        recipe = st.selectbox(
            "Kind of data",
            list(RECIPES),
            index=list(RECIPES).index(last.recipe) if last else 0,
            format_func=lambda name: RECIPES[name].title,
            key=f"recipe:{stamp}",
        )
        n_classes = len(labels.names) if labels else len(snapshot.sizes)
        if last and last.recipe == recipe and same_data(last, snapshot.source):
            preset = last.parameters
            if (labels and labels.column) != (last.own_labels or last.label_column):
                preset = preset | {"n_clusters": n_classes + SPARE_CLUSTERS}
        else:
            preset = settings_for(recipe, uncoded(project.features).matrix, n_classes)
        parameters = preset | _parameters(preset, len(snapshot.ids), f"{stamp}:{recipe}")
    return Plan(recipe, parameters, labels, respected=answers if respect else None)


def _labels(snapshot: Snapshot, last: Summary | None) -> Labels | None:
    source, schema = snapshot.source, snapshot.source.schema
    roles = (Role.LABEL, Role.CATEGORY, Role.DISPLAY, Role.NUMBER, Role.TEXT)
    own = {title: own_labels(snapshot, which) for title, which in OWN.items()}
    own = {title: labels for title, labels in own.items() if len(labels.names) > 1}
    options = [NO_LABELS, *own, *(column for role in roles for column in schema.columns(role))]
    preferred = [
        *(title for title, which in OWN.items() if last and last.own_labels == which),
        last and last.label_column,
        last and last.pairs and not last.scores and NO_LABELS,
        *(title for title, labels in own.items() if _are_enough(labels)),
        source.truth is not None and schema.label_column,
        NO_LABELS,
    ]
    chosen = st.selectbox(
        "Check it against",
        options,
        index=next(options.index(each) for each in preferred if each in options),
        help="Your own labels, or a column of known classes that may be partly empty."
        " The encoder never sees them.",
        width=280,
    )
    return None if chosen == NO_LABELS else own.get(chosen) or _column_labels(source, chosen)


def _are_enough(labels: Labels) -> bool:
    """Many rows under one name do not make up for single rows under the others."""
    return len(labels.rows) >= ENOUGH_OWN and bool(
        np.quantile(np.bincount(labels.classes), 0.5, method="lower") >= ENOUGH_EACH
    )


def _column_labels(source: Source, column: str) -> Labels:
    if source not in _last_column or _last_column[source].column != column:
        _last_column[source] = Labels.from_codes(column, *column_codes(source.dataset, column))
    return _last_column[source]


def _parameters(preset: dict[str, Any], n_rows: int, key: str) -> dict[str, Any]:
    left, right = st.columns(2)
    chosen: dict[str, Any] = {}
    for name, label, lowest, highest in [
        ("n_clusters", "Clusters in each run", 1, min(MAX_CLUSTERS, n_rows)),
        ("n_runs", "Runs", 1, MAX_RUNS),
        ("n_components", "Components (0 for none)", 0, MAX_COMPONENTS),
    ]:
        value = min(preset[name] or 0, highest)
        chosen[name] = (
            left.number_input(label, lowest, highest, value, key=f"{name}:{key}:{value}") or None
        )
    for name, label in VARIANTS.items():
        options = CHOICES[name]
        chosen[name] = right.selectbox(
            label,
            options,
            index=options.index(preset.get(name, options[0])),
            format_func=str.capitalize,
            disabled=name != "metric" and not chosen["n_components"],
            key=f"{name}:{key}",
        )
    for place, (name, label) in zip((left, right), SWITCHES.items(), strict=True):
        chosen[name] = place.checkbox(label, preset.get(name, False), key=f"{name}:{key}")
    return chosen
