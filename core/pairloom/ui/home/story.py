"""The start page's lead: one set of pictures, sorted as the data suggests and as you might want."""

from functools import cache

import streamlit as st

from pairloom.data import EXAMPLES, load_example, row_image
from pairloom.data.tiles import N_TILES, tiles
from pairloom.ui.goal import GOALS
from pairloom.ui.markup import Html, tag
from pairloom.ui.row_html import image_source

PER_GROUP = 6
LEAD = f"{N_TILES} tiles sort themselves by colour. A few answers teach them another way."


def story_card() -> str | None:
    """Draw the card, and return the example that was chosen."""
    chosen = None
    with st.container(key="story", border=True, gap="xsmall"):
        st.html(tag("div.card-text", tag("h3", "Start here: same data, your goal"), tag("p", LEAD)))
        first, *others = st.columns(1 + len(GOALS))
        first.html(_sorted_by("colour"))
        first.html(tag("p.sorting-caption", "Untaught: by colour"))
        for place, (name, goal) in zip(others, GOALS.items(), strict=True):
            place.html(_sorted_by(goal))
            label, key, hint = f"Teach it: by {goal}", f"example-{name}", EXAMPLES[name].blurb
            if place.button(label, key, hint, type="primary", width="stretch"):
                chosen = name
    return chosen


@cache
def _sorted_by(trait: str) -> Html:
    """Return a line of tiles for each value of the trait."""
    (traits, _), example = tiles(), load_example(next(iter(GOALS)))

    def tile(row: int) -> Html:
        return tag("img", src=image_source(row_image(*example, row) or b""), alt="")

    lines = (
        tag("div", map(tile, rows[:PER_GROUP])) for rows in traits.groupby(trait).groups.values()
    )
    return tag("div.sorting", lines, role="img", aria_label=f"Tiles in three groups, by {trait}")
