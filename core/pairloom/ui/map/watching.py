"""Watch it learn: a simulated expert answers, while the score rises beside the map."""

from typing import Any

from pairloom.project import Project
from pairloom.project.asking import PairQuestion, Question
from pairloom.project.redrawing import RedrawnMap
from pairloom.project.simulation import Simulation
from pairloom.ui.map.panels import Panel, body
from pairloom.ui.map.session import MapSession
from pairloom.ui.markup import Html, button, heading, join, tag
from pairloom.ui.row_html import comparison_html, row_html
from pairloom.ui.text import counted

ANSWERS, PAUSE_MS = 60, 450
WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 310, 150, 36, 8, 130
STATUS = "A simulated expert gives the answers. Nothing is saved, and your own pairs are untouched."


def advance(project: Project, session: MapSession, view: dict[str, Any]) -> Simulation:
    """Take the visitor's simulation one answer towards the number the browser has reached."""
    simulation, wanted = session.simulation, view["watch"]
    outdated = simulation is not None and simulation.snapshot.source is not project.source
    if simulation is None or outdated or wanted < simulation.n_answers:
        simulation = session.simulation = Simulation(project.snapshot(), session.interview.kind)
        session.simulated_map = RedrawnMap()
    if simulation.n_answers < min(wanted, ANSWERS):
        simulation.step()
    if (answers := view.get("redrawAt")) is not None:
        redrawn = session.simulated_map
        session.memo("redraw", (simulation, answers), lambda: redrawn.start(simulation.snapshot))
    return simulation


def panel(project: Project, simulation: Simulation, view: dict[str, Any]) -> Panel:
    done, scores, last = simulation.n_answers, simulation.scores, simulation.last
    finished = done >= ANSWERS or simulation.finished
    paused = bool(view.get("paused"))
    pause = button("Play" if paused else "Pause", view={"paused": not paused})
    html = join(
        heading("Watch it learn", tag("small", " simulated expert")),
        tag(
            "p.score",
            tag("b", f"{scores[-1]:z.0%}"),
            f" match with the true labels after {counted(done, 'answer')}, from {scores[0]:z.0%}",
            title="Adjusted Rand index: 0% is chance and 100% is a perfect match",
        ),
        _curve(scores),
        body(_answered(project, *last) if last else None),
        tag(
            "div.actions",
            button("Play again", view={"watch": 0}) if finished else pause,
            button("Your turn", "primary", do="close"),
        ),
    )
    onward = None if finished or paused else {"from": view["watch"], "wait": PAUSE_MS}
    return Panel(html, question=last[0].rows if last else None, advance=onward)


def _answered(project: Project, question: Question, words: str) -> Html:
    if isinstance(question, PairQuestion):
        these, rows = "these", comparison_html(project, question.a, question.b)
    else:
        these, rows = "this", row_html(project, question.row)
    return join(tag("h3", f"Asked about {these}, it said “{words}”"), rows)


def _curve(scores: list[float]) -> Html:
    floor = min(int(min(scores) * 10), 8) / 10

    def y(score: float) -> float:
        return round(BOTTOM - (score - floor) / (1 - floor) * (BOTTOM - TOP), 1)

    points = [(LEFT + (WIDTH - LEFT - 6) * i / ANSWERS, y(s)) for i, s in enumerate(scores)]
    rules = [
        join(
            tag("line", x1=LEFT, x2=WIDTH, y1=y(level), y2=y(level)),
            tag("text", f"{level:.0%}", x=LEFT - 5, y=y(level) + 4, text_anchor="end"),
        )
        for level in (floor, (floor + 1) / 2, 1)
    ]
    return tag(
        "svg.curve",
        rules,
        tag("text", "0", x=LEFT, y=HEIGHT - 4),
        tag("text", f"{ANSWERS} answers", x=WIDTH, y=HEIGHT - 4, text_anchor="end"),
        tag("polyline", points=" ".join(f"{x:.1f},{y}" for x, y in points)),
        tag("circle", cx=points[-1][0], cy=points[-1][1], r=4),
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        role="img",
        aria_label="Match with the true labels against the number of answers",
    )
