"""From a file to a table with stable row ids, and on to the matrix that is clustered."""

from pairloom.data.cells import column_codes, column_numbers, column_text
from pairloom.data.dataset import Dataset
from pairloom.data.examples import EXAMPLES, load_example
from pairloom.data.features import Features, build_features, own_coordinates
from pairloom.data.features.numbers import skewed_columns
from pairloom.data.fingerprints import row_fingerprints
from pairloom.data.ids import assign_ids
from pairloom.data.images import has_images, row_image
from pairloom.data.packing import pack, unpack
from pairloom.data.readers import read_dataset, read_table
from pairloom.data.readers.options import AmbiguousFileError
from pairloom.data.readers.sheets import sheet_names
from pairloom.data.readers.sparse_text import aligned
from pairloom.data.roles import carry_over, guess_schema
from pairloom.data.schema import FEATURE_ROLES, Role, Schema

__all__ = [
    "EXAMPLES",
    "FEATURE_ROLES",
    "AmbiguousFileError",
    "Dataset",
    "Features",
    "Role",
    "Schema",
    "aligned",
    "assign_ids",
    "build_features",
    "carry_over",
    "column_codes",
    "column_numbers",
    "column_text",
    "guess_schema",
    "has_images",
    "load_example",
    "own_coordinates",
    "pack",
    "read_dataset",
    "read_table",
    "row_fingerprints",
    "row_image",
    "sheet_names",
    "skewed_columns",
    "unpack",
]
