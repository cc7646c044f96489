"""From a file, gzipped or not, to text."""

import gzip
import re
from itertools import islice
from pathlib import Path
from typing import IO, cast

import chardet
import numpy as np

from pairloom.data import limits
from pairloom.data.readers.options import AmbiguousFileError

GZIP_MAGIC = b"\x1f\x8b"
BLOCK_BYTES = 1 << 22
SPARE_LINES = 1000  # for titles and footnotes; the exact count comes once the table is found
NOT_BY_LINE = re.compile(rb"[\s\x80-\xff]*(\[\s*[\[{]|\{[^}\n]*\n|%%Matrix)")
"""The start of a format whose lines are not its rows."""
ACCENT = re.compile(
    rb"[\x80-\xff](?:(?<=[\xc0-\xff])|[\x80-\xff]|(?<=[A-Za-z].)[a-z])[\x30-\xff]*", re.S
)
"""The rest of a word from its first letter beyond ASCII. Signs such as £ and ° name no language."""
LOOKALIKES = ["cp1257", "johab", *(f"iso8859-{part}" for part in (3, 4, 10, 13, 14, 15, 16))]
"""Rare encodings, for which short Danish, French or Croatian words would pass."""


def open_unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        packed = file.read(2) == GZIP_MAGIC
    return cast(IO[bytes], gzip.open(path)) if packed else path.open("rb")


def read_utf8(path: Path, encoding: str | None = None) -> tuple[bytes, list[str]]:
    """Return a text file as UTF-8 without a byte order mark, and a note if that took a guess."""
    with open_unpacked(path) as file:
        size = _checked_size(path.name, file)
        file.seek(0)
        content = file.read(size)
    used = encoding or _encoding(content)
    try:
        text = content.decode(used)
    except (UnicodeError, LookupError):
        text = None
    if text is None or "\0" in text:
        problem = f"{path.name} is not text in {used}: it is binary or has another encoding."
        raise AmbiguousFileError(problem, "encoding", "cp1251")
    certain = encoding or text.isascii() or used.lower().startswith("utf")
    notes = [] if certain else [f"The text was read as {used}."]
    return text.removeprefix("\ufeff").encode(), notes


def _encoding(content: bytes) -> str:
    found = chardet.detect(
        _evidence(content),
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=LOOKALIKES,
        prefer_superset=True,
        empty_input_encoding="cp1252",
    )
    return found["encoding"] or "UTF-8"


def _evidence(content: bytes) -> bytes:
    """Pick out the accented words, which a table's numbers would drown."""
    if b"\0" in (head := content[:4096]):  # wide characters cannot be cut into words by byte
        return head
    words = dict.fromkeys(
        re.split(rb"[^A-Za-z]", content[max(found.start() - 20, 0) : found.start()])[-1] + found[0]
        for found in islice(ACCENT.finditer(b"" if content.isascii() else content), 5000)
    )
    return b" ".join(words)


def _checked_size(name: str, file: IO[bytes]) -> int:
    """Measure text without keeping it, and stop at the first limit that it passes."""
    block = file.read(BLOCK_BYTES)
    by_line = not NOT_BY_LINE.match(block)
    line_end = b"\r" if b"\r" in block and b"\n" not in block else b"\n"
    separator = max(b",;\t|", key=block[:100_000].count)
    size = lines = cells = line = 0
    while block:
        codes = np.frombuffer(block, np.uint8)
        ends = int(np.count_nonzero(codes == ord(line_end)))
        size, lines = size + len(block), lines + ends
        line = len(block) + (0 if ends else line)
        cells += ends + int(np.count_nonzero(codes == separator))
        most = limits.MAX_BYTES if by_line else min(limits.MAX_BYTES, limits.MAX_LOOSE_BYTES)
        limits.check_limit(name, size, most, "bytes or more once unpacked")
        limits.check_limit(name, line, limits.MAX_LOOSE_BYTES, "bytes or more in one line")
        if by_line:
            limits.check_limit(name, lines - SPARE_LINES, limits.MAX_ROWS, "or more rows")
            limits.check_limit(name, cells, limits.MAX_CELLS, "or more cells")
        block = file.read(BLOCK_BYTES)
    return size
