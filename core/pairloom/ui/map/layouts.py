"""Which map is shown, the first or the redrawn one, and the corner that says so."""

from typing import Any

from pairloom.project import Snapshot
from pairloom.project.derived import Layout
from pairloom.project.redrawing import RedrawnMap
from pairloom.ui.markup import Html, button, join, tag

WHY_REDRAW = "Lay the rows out again, so that those you put together lie together"


def shown(first: Layout, redrawn: RedrawnMap, view: dict[str, Any]) -> Layout:
    return first if redrawn.layout is None or view.get("firstMap") else redrawn.layout


def corner(layout: Layout, redrawn: RedrawnMap, now: Snapshot, simulated: int | None) -> Html:
    """`simulated` is the number of answers that the simulated expert has given, if it is on."""
    switch = offer = None
    if redrawn.layout:
        back = layout is redrawn.layout
        words = "Back to the first map" if back else "Show the redrawn map"
        switch = button(words, "small", view={"firstMap": back}, do="swapSoon")
    if redrawn.work and redrawn.running:
        offer = _progress("Redrawing the map. You can carry on", redrawn.work.share)
    elif (now.pairs or now.kept) and redrawn.taught != now.taught:
        offer = _offer(simulated)
    failure = redrawn.work and redrawn.work.error
    trouble = tag("span.trouble", f"The map could not be redrawn. {failure}") if failure else None
    return join(offer, switch, trouble, _draft(layout))


def _offer(simulated: int | None) -> Html:
    if simulated is None:
        event, view = {"type": "redraw"}, {"firstMap": False}
        return button(
            "Redraw with what I taught", "small", title=WHY_REDRAW, event=event, view=view
        )
    wanted = {"firstMap": False, "redrawAt": simulated}
    return button("Redraw with what it learned", "small", view=wanted)


def _draft(layout: Layout) -> Html | None:
    if layout.final:
        return None
    if layout.failed:
        return tag("span", f"This is the draft map, as the finished one failed. {layout.message}")
    return _progress("Draft map, ready to click. Refining it", layout.share, layout.message)


def _progress(words: str, share: float, detail: str | None = None) -> Html:
    bar = tag("progress", value=f"{share:.2f}")  # an animated one repaints without end
    return tag("span", words, bar, title=detail)
