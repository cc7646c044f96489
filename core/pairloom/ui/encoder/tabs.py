"""The evidence behind the verdict, a tab for each question."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from pairloom.encode.study import Study
from pairloom.encode.summary import Summary
from pairloom.insight.hidden_label import shown_ids
from pairloom.project import Project
from pairloom.ui.encoder import charts
from pairloom.ui.markup import tag

GONE = "These codes are no longer at hand. Press Encode to make them again."


def evidence_tabs(
    project: Project, summary: Summary, study: Study | None, search: Callable[[], None]
) -> None:
    tabs: dict[str, Callable[[], None]] = {}
    if summary.scores:
        tabs["Learning curves"] = lambda: _curves(summary)
        tabs["By class"] = lambda: _classes(summary)
        tabs["Runs"] = lambda: _runs(summary)
    if summary.pairs:
        tabs["Your pairs"] = lambda: _pairs(summary)
    tabs["Stability"] = lambda: _stability(project, study)
    if summary.scores:
        tabs["Search"] = lambda: _search(summary, search)
    for tab, draw in zip(
        st.tabs(list(tabs), key="encoder-tab", on_change="rerun"), tabs.values(), strict=True
    ):
        if tab.open:
            with tab:
                draw()


def _curves(summary: Summary) -> None:
    chart, side = st.columns([5, 2], gap="large")
    with chart:
        charts.learning_curves(summary)
    with side:
        assert summary.ceiling
        ceiling = {"name": "Ceiling", "alc": summary.ceiling["alc"]}
        _scoreboard([*summary.scores, ceiling], "alc", "Score")
        _explain(
            "A higher curve means that fewer labels are needed. The score sums up a curve, and 0"
            " is guessing. The ceiling is the best possible: no class can be learnt before one of"
            " its rows has a label."
        )
        _explain(f"The yellow line is for a shorter summary of your data: {summary.baseline}.")


def _classes(summary: Summary) -> None:
    _explain("The score for telling each class from all the others. 0 is chance and 1 is perfect.")
    table = pd.DataFrame(
        {"Class": c["name"], "Rows": c["rows"], **c["alc"]} for c in summary.classes
    )
    bars = {
        score["name"]: st.column_config.ProgressColumn(
            format="%.2f", min_value=0, max_value=1, color=charts.COLOURS[score["name"]]
        )
        for score in summary.scores
    }
    st.dataframe(table, hide_index=True, column_config=bars)


def _runs(summary: Summary) -> None:
    n_runs, whole = summary.parameters["n_runs"], summary.scores[-1]["alc"]
    runs = pd.DataFrame(summary.single_runs).sort_values("error")
    left, right = st.columns(2, gap="large")
    with left:
        settled = f"The score settles after {summary.settles} of the {n_runs} runs."
        _title(
            "Are there enough runs?",
            settled if summary.settles != n_runs else "More runs may still change the score.",
        )
        charts.growth(summary)
    with right:
        spread = f"Single runs score {runs['alc'].min():.2f} to {runs['alc'].max():.2f}."
        _title("Is it better than one run?", f"{spread} Together they score {whole:.2f}.")
        charts.single_runs(summary)
    with st.expander("Each run's error, purity and score"):
        together = pd.DataFrame([{"run": "All together", "alc": whole}])
        table = pd.concat([together, runs.astype({"run": str})])[["run", "error", "purity", "alc"]]
        number = st.column_config.NumberColumn
        columns: dict[str, Any] = {
            "run": "Run",
            "error": number("Mean squared error", format="%.6g"),
            "purity": number("Purity", format="%.3f", help="Rows in their cluster's main class"),
            "alc": number("Score", format="%.3f"),
        }
        st.dataframe(table, hide_index=True, column_config=columns, placeholder="")


def _pairs(summary: Summary) -> None:
    assert summary.pairs
    scores, words = st.columns([2, 3], gap="large")
    with scores:
        _scoreboard(summary.pairs["scores"], "auc", "Score")
    with words:
        if summary.scores:
            st.html(tag("p", summary.pairs["verdict"]))
        _explain(
            "How often the rows of a must-link are more alike than those of a cannot-link. 0.5 is"
            " chance and 1 is perfect. Suggested questions are the hard cases, so expect modest"
            " scores. Pairs made by merging, splitting or moving come from the app's own clusters,"
            " and are left out."
        )


def _stability(project: Project, study: Study | None) -> None:
    if study is None:
        st.info(GONE)
        return
    n, ids = len(study.stability), shown_ids(project.source)
    left, right = st.columns(2, gap="large")
    with left:
        shown = f" A sample of {charts.MAP_ROWS:,} rows." if n > charts.MAP_ROWS else ""
        mean = f"{study.summary.stability:.0%} of them"
        _title(
            "Which rows keep their companions?",
            f"Rows keep {mean} from run to run; orange ones keep fewest.{shown}",
        )
        charts.stability_map(project.layout().xy, study.stability, ids)
    with right:
        shown = f" A sample of {charts.HEAT_ROWS} rows." if n > charts.HEAT_ROWS else ""
        _title(
            "How often are two rows together?",
            f"A solid square is a group that most runs find.{shown}",
        )
        charts.heat_map(study.runs, ids)


def _search(summary: Summary, search_button: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        search_button()
        _explain(
            "Tries every kind of data with several numbers of components and clusters. It chooses"
            " on half of the labelled rows; the verdict then comes from the other half."
        )
    if summary.search:
        score = st.column_config.NumberColumn("Score on the choosing half", format="%.3f")
        columns: dict[str, Any] = {
            "recipe": "Kind of data",
            "steps": "Steps",
            "clusters": "Clusters",
            "alc": score,
        }
        st.dataframe(
            summary.search,
            hide_index=True,
            column_config=columns,
            column_order=list(columns),
            height=280,
        )


def _scoreboard(scores: Sequence[Mapping[str, Any]], measure: str, title: str) -> None:
    lines = [
        tag(
            "tr",
            tag(
                "td",
                tag("i", style=f"background:{charts.COLOURS.get(score['name'], 'none')}"),
                score["name"],
            ),
            tag("td", tag("b", f"{score[measure]:.3f}")),
            tag("td.muted", f"± {2 * score['error']:.3f}" if "error" in score else ""),
        )
        for score in scores
    ]
    st.html(tag("table.scoreboard", tag("tr", tag("th", title, colspan="3")), *lines))


def _title(question: str, answer: str) -> None:
    st.html(tag("div.encoder-question", tag("h3", question), tag("p.muted", answer)))


def _explain(words: str) -> None:
    st.html(tag("p.muted.encoder-explanation", words))
