"""Which picture a cell names, and which column of a table names the pictures."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from pairloom.data.cells import trimmed
from pairloom.data.readers.options import AmbiguousFileError
from pairloom.data.readers.picture_decoding import IMAGE_SUFFIXES
from pairloom.data.wording import listed

SAMPLE_ROWS = 500
SHORTLIST = 8
CLOSE = 0.8
"""A column that scores this share of the best one's is its rival."""
TELLING = 15
"""What a match counts for if chance cannot explain it, as it can a bare 7 beside 7.png."""

_NUMBER = re.compile(r"0*(\d+)(?:\.0+|(\.[a-z]+))?")
_PICTURE_HEADER = re.compile(
    r"(?i)(?<![a-z])(image|img|picture|pic|photo|thumb(nail)?|file)"
    r"[\W_]*(id|idx|index|name|path|no|nr|num(ber)?)?\W*$"
)
_INDEX_HEADER = re.compile(r"(?i)column \d+|unnamed: \d+|_*index(_level_\d+_*)?|row")


def is_row_index(column: str) -> bool:
    """Tell whether a column is headed as pandas and R head the row numbers that they add."""
    return bool(_INDEX_HEADER.fullmatch(column))


class PictureNames:
    """Every way of naming each of some files."""

    def __init__(self, files: list[str]) -> None:
        names = [
            (name, file)
            for file in files
            for spelling in _spellings(file.lower())
            for name in (spelling, spelling.rpartition(".")[0])
        ]
        bare = ((_bare(name), file) for name, file in names)  # a spreadsheet turns 007 into 7
        self._files = _by_name(bare) | _by_name(names) | {file: file for file in files}

    def matched(self, cells: Iterable[str]) -> dict[str, str]:
        """Return the file that each cell names, if it names just one."""
        found = {}
        for cell in cells:
            keys = [cell, *_spellings(cell.lower()), _bare(cell.lower())]
            key = next((key for key in keys if key in self._files), None)
            if key and (file := self._files[key]):
                found[cell] = file
        # cats/1.png and dogs/1.png cannot both be the only 1.png: trust a cell that names it fully.
        paths: dict[str, set[str]] = {}
        for cell, file in found.items():
            paths.setdefault(file, set()).add(cell.lower())
        return {
            cell: file
            for cell, file in found.items()
            if len(paths[file]) == 1
            or len(_spellings(cell)) == 1
            or _spellings(file.lower())[0] in _spellings(cell.lower())
        }

    def column_in(self, table: pd.DataFrame) -> str | None:
        """Return the column that names the most pictures on the most rows, or ask which."""
        sample = table.iloc[:: len(table) // SAMPLE_ROWS + 1]
        likely = {name: _score(self._pictures(sample[name])) for name in table}
        shortlist = sorted(filter(likely.get, likely), key=lambda name: -likely[name])[:SHORTLIST]
        pictures = {name: self._pictures(table[name]) for name in shortlist}
        scores = {name: _score(found) for name, found in pictures.items()}
        if not any(scores.values()):
            return None
        best = max(scores, key=scores.__getitem__)
        if _weight(pictures[best]) > 1:
            return best
        named = max((scores[name] for name in scores if not is_row_index(name)), default=0)
        rivals = [
            name
            for name, score in scores.items()
            if score >= CLOSE * scores[best] and not (is_row_index(name) and score <= named)
        ]
        if len({tuple(pictures[name].fillna("")) for name in rivals}) > 1:
            raise AmbiguousFileError(
                f"The pictures are named by numbers, which fit each of {listed(rivals)}.",
                "picture_column",
                "NAME",
            )
        if is_row_index(rivals[0]) and (meant := list(filter(_PICTURE_HEADER.search, table))):
            raise AmbiguousFileError(
                f"The row numbers in {listed(rivals)} fit the pictures' names, but the cells of "
                f"{listed(meant)} do not.",
                "picture_column",
                "NAME",
            )
        return rivals[0]

    def _pictures(self, column: pd.Series) -> pd.Series:
        """The file of each row, indexed by its cell."""
        cells = pd.Index(trimmed(column), dtype="str")
        files = cells.map(self.matched(cells.unique().tolist()))
        return pd.Series(files, cells, "str", column.name)


def _by_name(names: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """Map each name to its file, or to None if it could mean several."""
    files: dict[str, str | None] = {}
    for name, file in names:
        files[name] = file if files.get(name, file) == file else None
    return files


def _score(pictures: pd.Series) -> int:
    return pictures.nunique() * pictures.count() * _weight(pictures)


def _weight(pictures: pd.Series) -> int:
    cells = pictures.dropna().index[:SAMPLE_ROWS].str.lower()
    headed = bool(_PICTURE_HEADER.search(str(pictures.name)))
    bare = cells.str.fullmatch(r"(0|[1-9]\d*)(\.0+)?").all()
    if bare and not headed:
        return 1
    return 2 * TELLING if cells.str.endswith(IMAGE_SUFFIXES).any() else TELLING + headed


def _bare(name: str) -> str:
    """Return 7 for 007 or 7.0, 7.png for 007.png, and any other name as it is."""
    number = _NUMBER.fullmatch(name)
    return "".join(number.groups("")) if number else name


def _spellings(path: str) -> list[str]:
    """Return a path and its ever shorter ends: a/b/c.png, b/c.png, c.png."""
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
