"""Small parts that both pages have."""

from collections.abc import Iterable

from pairloom.project import Project
from pairloom.ui.markup import Content, Html, join, tag
from pairloom.ui.row_html import row_html
from pairloom.ui.text import describe

PER_PAGE = 120


def part(name: str, element: str = "div", **attributes: object) -> Html:
    """Return the empty place that a drawing's part of this name fills."""
    return tag(element, data_part=name, **attributes)


def name_list(names: Iterable[str]) -> Html:
    """Return the names that a field suggests as the expert types."""
    return join(tag("option", value=name) for name in sorted(names, key=str.casefold))


def page_of(count: int, wanted: int) -> tuple[int, slice]:
    """Return the nearest page that exists, from 0, and its rows."""
    page = max(min(wanted, (count - 1) // PER_PAGE), 0)
    return page, slice(page * PER_PAGE, min((page + 1) * PER_PAGE, count))


def pager(count: int, wanted: int) -> Html:
    page, shown = page_of(count, wanted)
    if count <= PER_PAGE:
        return Html()

    def step(sign: str, label: str, by: int, key: str, possible: bool) -> Html:
        does = {"data_step": by, "data_keys": key, "disabled": not possible and ""}
        return tag("button.icon", sign, aria_label=label, title=f"{label} ({key})", **does)

    return join(
        step("‹", "Previous page", -1, "[", page > 0),
        tag("span", f"{shown.start + 1:,}–{shown.stop:,} of {count:,}"),
        step("›", "Next page", 1, "]", shown.stop < count),
    )


def footer(*content: Content) -> Html:
    """Return the bottom line: how the last action went, the pager and the open row."""
    status = tag("p.status", role="status", data_testid="status")
    pages = part("pager", "nav.pager", aria_label="Pages")
    return tag("footer", status, *content, pages, part("detail", "aside.detail"))


def undo_and_redo(project: Project, author: str) -> Html:
    return join(
        tag(
            f"button.{word.lower()}" + ("" if edit else ".idle"),
            word,
            title=f"{word} {describe(edit.kind)} ({hint})" if edit else None,
            data_event={"type": word.lower()},
            data_keys=chords,
        )
        for word, edit, hint, chords in [
            ("Undo", project.next_undo(author), "Z", "z ctrl+z"),
            ("Redo", project.next_redo(author), "Shift+Z", "shift+z ctrl+shift+z ctrl+y"),
        ]
    )


def row_detail(project: Project, row: object) -> Html:
    if not isinstance(row, int) or not 0 <= row < len(project.ids):
        return Html()
    return join(close_button("Close", {"open": None}, data_keys="escape"), row_html(project, row))


def close_button(label: str, view: dict[str, object], **attributes: object) -> Html:
    return tag(
        "button.icon.quiet", "✕", aria_label=label, title=label, data_view=view, **attributes
    )
