"""The field in which a name is typed. web/namefield.js lists the names that match."""

from typing import Any

from pairloom.project.shaping import MAX_NAME
from pairloom.ui.markup import Html, tag


def name_field(label: str, prompt: str, event: dict[str, Any], **does: Any) -> Html:
    """Return a field that posts `event` with the chosen name as its value."""
    field = tag(
        "input",
        role="combobox",
        aria_label=label,
        aria_autocomplete="list",
        aria_expanded="false",
        aria_controls="name-matches",
        autocomplete="off",
        spellcheck="false",
        maxlength=MAX_NAME,
        placeholder=prompt,
        data_testid="name-field",
        data_event=event,
        data_field="value",
        **{f"data_{key}": value for key, value in does.items()},
    )
    matches = tag("ul", id="name-matches", role="listbox", aria_label="Names", hidden="")
    return tag("div.name-field", field, matches)
