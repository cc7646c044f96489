"""HTML in which text is always escaped."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any


class Html(str):
    """Markup that is safe as it stands."""


Content = str | Iterable["Content"] | None


def join(*content: Content) -> Html:
    return Html("".join(map(_render, content)))


def tag(name: str, *content: Content, **attributes: Any) -> Html:
    """Return an element. `name` may carry classes, as in "div.card.wide"."""
    name, *classes = name.split(".")
    written = ""
    for key, value in {"class": " ".join(classes) or None, **attributes}.items():
        if value is not None and value is not False:
            text = json.dumps(value) if isinstance(value, dict) else str(value)
            written += f' {key.replace("_", "-")}="{escape(text)}"'
    return Html(
        f"<{name}{written}>{join(*content)}{'' if name in ('input', 'img') else f'</{name}>'}"
    )


def button(label: Content, style: str = "", keys: str = "", title: str = "", **does: Any) -> Html:
    """Return a button. `does` holds the `data-` attributes that controls.js reads."""
    shortcut = tag("kbd", keys.upper(), aria_hidden="true") if keys else None
    data = {f"data_{key}": value for key, value in does.items()}
    name = f"button.{style}" if style else "button"
    return tag(name, label, shortcut, data_keys=keys or None, title=title or None, **data)


def heading(*content: Content, closable: bool = True) -> Html:
    close = tag("button.icon.quiet", "✕", data_do="close", aria_label="Close", title="Close (Esc)")
    return tag("header", tag("h2", *content), close if closable else None)


def _render(content: Content) -> str:
    if content is None or isinstance(content, Html):
        return content or ""
    return escape(content) if isinstance(content, str) else join(*content)
