"""A project: the data, the log of edits, and the clusters that follow from them."""

from pairloom.data.home import home
from pairloom.project.changes import Change, Kind, Link, Name, SetAside, Setting, Skip, Unlink
from pairloom.project.clustering import ASIDE, Clustering
from pairloom.project.commands import Commands
from pairloom.project.library import Library, Listing
from pairloom.project.pairs import Conflict, Pair
from pairloom.project.project import Project
from pairloom.project.snapshot import Snapshot
from pairloom.project.store import StorageError

__all__ = [
    "ASIDE",
    "Change",
    "Clustering",
    "Commands",
    "Conflict",
    "Kind",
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
