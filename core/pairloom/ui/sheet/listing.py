"""Rows that can be ticked, as a gallery of tiles or as the lines of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from pairloom.data import Role, has_images, row_image
from pairloom.insight.hidden_label import shown_columns, shown_ids
from pairloom.insight.row_cards import row_card, row_values
from pairloom.project import Project
from pairloom.ui.markup import Content, Html, tag
from pairloom.ui.row_html import PREVIEW_CHARACTERS, image_source, preview, shortened

READABLE = (Role.TEXT, Role.NUMBER, Role.CATEGORY, Role.DISPLAY)
ONE_LINE = 32  # characters; a longer cell wraps


@dataclass(frozen=True)
class Entry:
    row: int
    notes: Sequence[Content] = ()
    """What the page adds: a cell each in a table, and a caption in a gallery."""


def readable_columns(project: Project, *roles: Role) -> list[str]:
    """Return the columns to show: texts, then the other compared ones, then the rest."""
    columns, held = shown_columns(project.source, *(roles or READABLE)), project.schema.roles
    return sorted(columns, key=lambda name: (held[name] != Role.TEXT, held[name] == Role.DISPLAY))


def has_pictures(project: Project) -> bool:
    return has_images(project.dataset, project.schema)


def gallery(project: Project, entries: Sequence[Entry]) -> Html:
    """Return a tile for each row, with its picture or else its first words."""
    tiles, pictures = [], has_pictures(project)
    for entry in entries:
        face = _picture(project, entry.row) if pictures else None
        face = face or tag("p", preview(row_card(project, entry.row)) or _name(project, entry.row))
        corners = _checkbox(project, entry.row), _open_button(entry.row)
        tiles.append(_item("li", entry, face, corners, tag("div.caption", entry.notes)))
    return tag("ul.gallery.pictures" if pictures else "ul.gallery", tiles)


def table(
    project: Project,
    entries: Sequence[Entry],
    columns: Sequence[str],
    header: Content,
    notes_at: int | None = None,
) -> Html:
    """Return a line for each row. Its notes come last, or before the column at `notes_at`."""
    roles, ids, pictures = project.schema.roles, shown_ids(project.source), has_pictures(project)
    lines, at = [], len(columns) if notes_at is None else notes_at
    for entry in entries:
        values = zip(columns, row_values(project, entry.row, columns), strict=True)
        cells = [_cell(roles[column], text) for column, text in values]
        picture = _picture(project, entry.row) if pictures else None
        name = tag("span", ids[entry.row], title=ids[entry.row])
        start = tag("div", _checkbox(project, entry.row), picture, name, _open_button(entry.row))
        notes = [tag("td.note", note) for note in entry.notes]
        lines.append(
            _item("tr", entry, tag("th", start, scope="row"), cells[:at], notes, cells[at:])
        )
    return tag("table.lines", tag("thead", header), tag("tbody", lines))


def _cell(role: Role, text: str) -> Html:
    kind = Role.TEXT if len(text) > ONE_LINE else role
    return tag(f"td.{kind}", shortened(text, PREVIEW_CHARACTERS))


def _item(element: str, entry: Entry, *content: Content) -> Html:
    return tag(element, *content, data_row=entry.row, data_testid="row")


def _name(project: Project, row: int) -> str:
    return f"Row {shown_ids(project.source)[row]}"


def _checkbox(project: Project, row: int) -> Html:
    return tag("input.tick", type="checkbox", aria_label=_name(project, row))


def _open_button(row: int) -> Html:
    label = {"aria_label": "Open", "title": "See the whole row (O)"}
    return tag("button.open", "⤢", data_view={"open": row}, data_row_key="o", tabindex=-1, **label)


def _picture(project: Project, row: int) -> Html | None:
    image, name = row_image(project.dataset, project.schema, row), _name(project, row)
    return tag("img", src=image_source(image), alt=name, draggable="false") if image else None
