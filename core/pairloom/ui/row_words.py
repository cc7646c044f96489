"""Rows named by what is in them, for messages that would otherwise give only their ids."""

from pairloom.errors import InputError
from pairloom.insight.row_cards import row_card
from pairloom.project import Conflict, Pair, Project
from pairloom.project.pairs import ConflictError
from pairloom.ui.row_html import preview, shortened
from pairloom.ui.text import counted, kind_name

QUOTED_CHARACTERS = 60


def row_in_words(project: Project, row_id: str) -> str:
    """Return the start of a row with its id; a bare picture is told by its cluster."""
    clustering = project.clustering()
    (row,) = clustering.rows_of([row_id]).tolist()
    if row < 0:
        return f"row {row_id}"
    card = row_card(project, row)
    if words := card.text or preview(card):
        return f"“{shortened(' '.join(words.split()), QUOTED_CHARACTERS)}” (row {card.id})"
    return f"{'picture' if card.image else 'row'} {card.id} in “{clustering.name_at(row)}”"


def pair_in_words(project: Project, pair: Pair) -> str:
    a, b = (row_in_words(project, row_id) for row_id in pair[:2])
    return f"{kind_name(pair.same).lower()} between {a} and {b}"


def conflict_in_words(project: Project, conflict: Conflict) -> str:
    if not conflict.chain:
        return (
            f"The {pair_in_words(project, conflict.pair)} goes against clusters that were signed"
            " off, labelled, named or arranged by hand."
        )
    first, *between = (row_in_words(project, row_id) for row_id in conflict.chain[:2])
    if not between:
        return f"There is a cannot-link from {first} to itself."
    last, further = row_in_words(project, conflict.chain[-1]), len(conflict.chain) - 3
    apart = f"A cannot-link keeps {first} apart from {last}"
    if further < 0:
        return f"{apart}, but a must-link joins them."
    more = f" and {counted(further, 'more row')}" if further else ""
    return f"{apart}, but must-links join them through {between[0]}{more}."


def in_words(project: Project, error: InputError) -> str:
    """Return the error's message, with the content of any rows that it names."""
    if not isinstance(error, ConflictError):
        return str(error)
    conflict, message = error.conflict, str(error)
    if message == str(conflict):
        return conflict_in_words(project, conflict)
    a, b = conflict.pair[:2]
    rows = f"{row_in_words(project, a)} and {row_in_words(project, b)}"
    return message.replace(f"rows {a} and {b}", rows)
