"""A project: the data, the log of edits, and the clusters that follow from them."""

from pairloom.project.changes import Change, Link, Name, SetAside, Setting, Skip, Unlink
from pairloom.project.library import Library, Listing, home
from pairloom.project.pairs import Conflict, Pair
from pairloom.project.project import Project
from pairloom.project.snapshot import ASIDE, Snapshot
from pairloom.project.store import StorageError

__all__ = [
    "ASIDE",
    "Change",
    "Conflict",
    "Library",
    "Link",
    "Listing",
    "Name",
    "Pair",
    "Project",
    "SetAside",
    "Setting",
    "Skip",
    "Snapshot",
    "StorageError",
    "Unlink",
    "home",
]
