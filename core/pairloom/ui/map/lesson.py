"""For newcomers and audiences: the three-step guide, and "Watch it learn"."""

from typing import Any

from pairloom.project import Project, Snapshot
from pairloom.project.simulation import Simulation
from pairloom.ui.map.desk import Desk
from pairloom.ui.map.panels import Panel, body
from pairloom.ui.markup import Html, button, heading, join, tag
from pairloom.ui.rows import comparison_html
from pairloom.ui.text import counted

ANSWERS, PAUSE_MS = 60, 450
WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 310, 150, 36, 8, 130
STATUS = "A simulated expert is answering. Nothing is saved, and your own pairs are untouched."
VERDICTS = {True: "same", False: "different", None: "not sure"}


def advance(project: Project, desk: Desk, wanted: int) -> Simulation:
    """Take the visitor's simulation one answer towards the number the browser has reached."""
    assert project.source.truth is not None
    if desk.simulation is None or wanted < desk.simulation.n_answers:
        desk.simulation = Simulation(project.snapshot(), project.source.truth)
    if desk.simulation.n_answers < min(wanted, ANSWERS):
        desk.simulation.step()
    return desk.simulation


def panel(project: Project, simulation: Simulation, view: dict[str, Any]) -> Panel:
    done, scores, last = simulation.n_answers, simulation.scores, simulation.last
    finished = done >= ANSWERS or simulation.snapshot.question is None
    paused = bool(view.get("paused"))
    pause = button("Play" if paused else "Pause", view={"paused": not paused})
    html = join(
        heading("Watch it learn", tag("small", " simulated expert")),
        tag(
            "p.score",
            tag("b", f"{scores[-1]:.0%}"),
            f" match with the true labels after {counted(done, 'answer')}, from {scores[0]:.0%}",
            title="Adjusted Rand index: 0% is chance and 100% is a perfect match",
        ),
        _curve(scores),
        body(
            tag("h3", f"Asked about these, it said “{VERDICTS[last[2]]}”"),
            comparison_html(project, last[0], last[1]),
        )
        if last
        else body(),
        tag(
            "div.actions",
            button("Play again", view={"watch": 0}) if finished else pause,
            button("Your turn", "primary", do="close"),
        ),
    )
    onward = None if finished or paused else {"from": view["watch"], "wait": PAUSE_MS}
    return Panel(html, question=last[:2] if last else None, advance=onward)


def guide(project: Project, snapshot: Snapshot, desk: Desk) -> Html:
    """Return the three steps, until all are done."""
    sources = {pair.source for pair in snapshot.pairs}
    watch = button("Watch it learn", "small.primary", view={"watch": 0, "focus": None})
    steps = [
        ("map" in sources, "Click two points that belong together"),
        ("question" in sources, "Answer the question below"),
        (desk.simulation is not None or project.source.truth is None, watch),
    ]
    if all(done for done, _ in steps):
        return Html()
    return tag("ol", (tag("li.done" if done else "li", step) for done, step in steps))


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
