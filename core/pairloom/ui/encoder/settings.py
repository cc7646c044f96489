"""The choices before a run: the label column in plain sight, the rest tucked away."""

from typing import Any

import streamlit as st

from pairloom.data import Role, column_codes
from pairloom.encode.encoder import CHOICES
from pairloom.encode.labels import Labels
from pairloom.encode.recipes import RECIPES, settings_for
from pairloom.encode.study import Plan
from pairloom.project import Project, Snapshot
from pairloom.ui.encoder.work import own_judgements
from pairloom.ui.text import counted

MAX_CLUSTERS, MAX_RUNS, MAX_COMPONENTS = 500, 500, 300
VARIANTS = {
    "component_scaling": "Scale of the components",
    "pca": "Components from",
    "metric": "Distance",
}
SWITCHES = {"normalise_rows": "Give rows equal length", "standardise": "Standardise features"}


def choose_plan(project: Project, snapshot: Snapshot, last: dict[str, Any] | None) -> Plan:
    """Draw the controls, preset to the `last` result's settings, and return what they ask for."""
    column = _label_column(project, last)
    labels = Labels.from_codes(column, *column_codes(project.dataset, column)) if column else None
    n_pairs, stamp = len(snapshot.pairs), last["stamp"] if last else ""
    respect = st.toggle(
        "Respect my pairs",
        value=bool(last and last["respects_pairs"]),
        disabled=not n_pairs,
        help=f"Every run keeps your {counted(n_pairs, 'pair')}, and learns from them what matters."
        if n_pairs
        else "Add some pairs on the map first.",
    )
    with st.popover("Settings", icon=":material/tune:"):
        recipe = st.selectbox(
            "Kind of data",
            list(RECIPES),
            index=list(RECIPES).index(last["recipe"]) if last else 0,
            format_func=lambda name: RECIPES[name].title,
            key=f"recipe:{stamp}",
        )
        n_classes = len(labels.names) if labels else len(snapshot.sizes)
        preset = settings_for(recipe, project.features.matrix, n_classes)
        if last and last["recipe"] == recipe:
            same_classes = last["label_column"] == column
            preset = last["parameters"] | (
                {} if same_classes else {"n_clusters": preset["n_clusters"]}
            )
        parameters = preset | _parameters(preset, project, f"{stamp}:{recipe}")
    respected = snapshot.pair_set if respect and n_pairs else None
    return Plan(recipe, parameters, labels, respected=respected, evidence=own_judgements(snapshot))


def _label_column(project: Project, last: dict[str, Any] | None) -> str | None:
    schema = project.schema
    roles = (Role.LABEL, Role.CATEGORY, Role.DISPLAY, Role.NUMBER, Role.TEXT)
    columns = [column for role in roles for column in schema.columns(role)]
    usual = schema.label_column if project.source.truth is not None else None
    chosen = last["label_column"] if last else usual
    options = [None, *columns]
    return st.selectbox(
        "Check it against",
        options,
        index=options.index(chosen) if chosen in options else 0,
        format_func=lambda column: "My pairs (no labels)" if column is None else column,
        placeholder="My pairs (no labels)",
        help="A column of known classes. It may be partly empty, and the encoder never sees it.",
        width=260,
    )


def _parameters(preset: dict[str, Any], project: Project, key: str) -> dict[str, Any]:
    shape = project.features.matrix.shape
    left, right = st.columns(2)
    chosen: dict[str, Any] = {}
    for name, label, lowest, highest in [
        ("n_clusters", "Clusters in each run", 1, min(MAX_CLUSTERS, shape[0])),
        ("n_runs", "Runs", 1, MAX_RUNS),
        ("n_components", "Components (0 for none)", 0, min(MAX_COMPONENTS, *shape)),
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
