"""ARFF, the format of Weka and OpenML."""

import re

import pandas as pd

from pairloom.data import limits
from pairloom.data.cells import cell_text
from pairloom.data.dataset import Dataset
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.opening import explained

ATTRIBUTE = re.compile(
    r"""(?im)^[ \t]*@attribute[ \t]+('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|[^\s{]+)[ \t]*"""
    r"(\{.*\}|\w+).*$"
)
# The library has no dates, and cuts the fractions off an integer, which Weka keeps.
READ_AS = {"date": "string", "integer": "numeric"}


def read_arff(name: str, content: bytes) -> Dataset:
    """Read a dense or sparse file, keeping what it declares to be categories."""
    import arff

    limits.check_limit(name, len(content), limits.MAX_LOOSE_BYTES, "bytes of ARFF")
    text, width = ATTRIBUTE.subn(
        lambda found: f"@attribute {found[1]} {READ_AS.get(found[2].lower(), found[2])}",
        re.sub(r"(?im)^[ \t]*@relation\s.*$", "@relation data", content.decode(), count=1),
    )
    limits.check_shape(name, text.count("\n"), width)
    with explained(name, "ARFF", arff.ArffException):
        parsed = arff.loads(text)
    names = unique_names([column for column, _ in parsed["attributes"]])
    table = pd.DataFrame(parsed["data"], columns=names, dtype=object).map(cell_text).astype("str")
    kinds = [kind for _, kind in parsed["attributes"]]
    nominal = [column for column, kind in zip(names, kinds, strict=True) if isinstance(kind, list)]
    return Dataset(name, table, categorical=tuple(nominal))
