"""The panel's question: whether two rows belong together, or what one row is."""

from collections.abc import Mapping
from typing import Any

from pairloom.project import Project, Snapshot
from pairloom.project.asking import NameQuestion, PairQuestion, Question, QuestionKind
from pairloom.ui.map.name_field import name_field
from pairloom.ui.map.paint import swatch
from pairloom.ui.map.panels import Panel, body, page_link
from pairloom.ui.markup import Content, Html, button, join, tag
from pairloom.ui.row_html import comparison_html, row_html

KINDS: dict[QuestionKind, str] = {"auto": "Auto", "pair": "Pairs", "name": "Names"}


def panel(
    project: Project,
    snapshot: Snapshot,
    question: Question | None,
    kind: QuestionKind,
    suggestions: Mapping[int, str],
) -> Panel:
    match question:
        case PairQuestion():
            html = _pair(project, snapshot, question, kind)
        case NameQuestion(row=row):
            suggestion = suggestions.get(int(snapshot.labels[row]))
            html = _name(project, snapshot, question, kind, suggestion)
        case None:
            words = tag("p", "Every question worth asking is settled. You can still link points.")
            onward = tag("div.actions", page_link("Review the clusters", "review", "primary"))
            return Panel(join(_heading("Nothing left to ask", kind), body(words), onward))
    return Panel(html, question=question.rows, asks=True)


def _heading(title: str, kind: QuestionKind) -> Html:
    options = [
        tag("option", word, value=each, selected=each == kind and "")
        for each, word in KINDS.items()
    ]
    menu = tag(
        "select.question-kind",
        options,
        aria_label="Kind of question",
        title="Auto asks whichever kind of question teaches more",
        data_testid="question-kind",
        data_view={},
        data_field="ask",
    )
    return tag("header", tag("h2", title, data_testid="question-title"), menu)


def _pair(project: Project, snapshot: Snapshot, question: PairQuestion, kind: QuestionKind) -> Html:
    a, b = snapshot.ids[list(question.rows)]
    earlier = [same for same in (True, False) if snapshot.stored_pair(a, b, same)]
    again = [
        tag("p.notice", f"The earlier answer, “{word}”, sits oddly with the others. Is it right?")
        for word in ("same" if same else "different" for same in earlier)
    ]
    asked = {"type": "answer", "a": question.a, "b": question.b}
    return join(
        _heading("A second look" if again else "Do these belong together?", kind),
        again,
        _rows(comparison_html(project, *question.rows)),
        tag(
            "div.actions.answers",
            button("Same", "must", "s", event=asked | {"same": True}),
            button("Different", "cannot", "d", event=asked | {"same": False}),
            button("Not sure", "", "n", event=asked),
        ),
    )


def _name(
    project: Project,
    snapshot: Snapshot,
    question: NameQuestion,
    kind: QuestionKind,
    suggestion: str | None,
) -> Html:
    asked: dict[str, Any] = {"type": "answer", "row": question.row}
    names = snapshot.names
    # Where the names are themselves numbers, "3" must mean that name and not the third choice.
    keyed = sum(name.isdecimal() for name in names.values()) * 2 <= len(names)
    choices = [
        button(
            [swatch(cluster), tag("span.name", names[cluster])],
            keys=str(place) * keyed,
            title=names[cluster],
            event=asked | {"cluster": cluster},
            testid="name-choice",
        )
        for place, cluster in enumerate(question.choices, 1)
    ]
    if suggestion:
        label = [tag("small", "Suggested"), tag("span.name.suggested", suggestion)]
        event = asked | {"value": suggestion}
        title = f"Take “{suggestion}” as a new name"
        # On top, as it may arrive late and must not push a name from under the mouse.
        choices.insert(
            0, button(label, keys="+", title=title, event=event, testid="suggested-name")
        )
    none = asked | {"none": question.choices}
    prompt = "Type another name, known or new" if question.choices else "Type a name for its kind"
    return join(
        _heading("Which is it?", kind),
        _rows(row_html(project, question.row)),
        tag("div.choices", choices, role="group", aria_label="Likeliest names"),
        name_field("Name", prompt, asked, keys="enter"),
        tag(
            "div.actions",
            button("None of these", keys="0" * keyed, event=none) if question.choices else None,
            button("Not sure", keys="?", event=asked),
        ),
    )


def _rows(content: Content) -> Html:
    return tag("div.body", content, data_testid="question-rows")
