"""The parts of the Export page."""

from pairloom.ui.export.downloads import common_downloads, other_formats
from pairloom.ui.export.imports import import_pairs, pairs_from_column
from pairloom.ui.export.new_rows import label_new_file

__all__ = [
    "common_downloads",
    "import_pairs",
    "label_new_file",
    "other_formats",
    "pairs_from_column",
]
