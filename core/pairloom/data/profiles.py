"""What one column looks like, and the role that this suggests."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pairloom.data import cells
from pairloom.data.dataset import Dataset
from pairloom.data.schema import Role

SAMPLE_ROWS = 2000
# The words that people in any field put at the end of such columns' names.
ID_WORDS = {
    "id",
    "uid",
    "uuid",
    "guid",
    "key",
    "barcode",
    "accession",
    "identifier",
    "index",
    "idx",
}
SERIAL_WORDS = {"no", "nr", "num", "number", "code"}
PLACE_WORDS = {"zip", "zipcode", "postcode", "phone"}
DESIGN_WORDS = {
    *("batch", "plate", "well", "replicate", "rep", "run", "lane", "study", "fold", "split"),
    *("operator", "technician", "instrument"),
}
TIME_WORDS = {"date", "time", "timestamp", "datetime", "created", "updated", "year"}
DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d(:\d\d)?"
    r"|(\w+,? )?(\d\d?\w{0,2}[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"\w*\.?[ -]\d+\w*(,? \d{4})?)"
    r"(,?[ T]\d\d?:\d\d.*| ?[ap]m)?$"
)
IMAGE_NAME = r"(?i)\.(png|jpe?g|gif|bmp|tiff?|webp)$"


@dataclass(frozen=True)
class Profile:
    """What a sample of a column looks like. Shares are of the cells that are not missing."""

    words: list[str]
    text: pd.Series
    numbers: np.ndarray
    filled: float
    distinct: int

    def share(self, pattern: str) -> float:
        return (
            float(cells.matches(cells.trimmed(self.text), pattern).mean()) if self.distinct else 0.0
        )

    @property
    def whole(self) -> bool:
        return len(self.numbers) > 0 and bool((self.numbers == np.round(self.numbers)).all())

    @property
    def varied(self) -> float:
        return self.distinct / max(len(self.text), 1)

    @property
    def numeric(self) -> bool:
        share = len(self.numbers) / max(len(self.text), 1)
        if share in (0, 1):
            return share == 1
        others = self.distinct - len(np.unique(self.numbers))
        return (
            share >= 0.9
            or share + self.share(cells.UNMEASURED) >= 0.9
            or (share >= 0.5 and others <= 3)
        )


def profile_column(column: pd.Series, decimal_comma: bool) -> Profile:
    trimmed = cells.trimmed(column)
    text = pd.Series(trimmed.filter(~cells.is_missing(trimmed)), dtype="str")
    gaps = cells.matches(trimmed, "^(|NA)$") if len(text) < len(column) else np.zeros(1)
    numbers = cells.parse_numbers(column, decimal_comma)
    all_numbers = np.isfinite(numbers).sum() == len(text)
    distinct = text.nunique() if all_numbers else len(set(map(cells.category_key, text.unique())))
    words = re.findall(
        r"[^\W\d_]+|\d+|#", re.sub(r"([a-z])([A-Z])", r"\1 \2", str(column.name)).lower()
    )
    return Profile(
        words or [""],
        text,
        numbers[~np.isnan(numbers)],
        1 - gaps.mean(),
        distinct,
    )


def column_role(dataset: Dataset, name: str, profile: Profile) -> Role:
    if _names_things(dataset, name, profile):
        ids = cells.column_text(dataset, name)
        filled = ids[ids != ""]
        return Role.ID if filled.is_unique and len(filled) > len(ids) / 2 else Role.DISPLAY
    if not profile.distinct:
        return Role.DISPLAY
    if profile.numeric and name not in dataset.categorical:
        numbering = profile.words[-1] in SERIAL_WORDS | {"#"} and profile.varied > 0.3
        serial = profile.whole and (
            numbering or _counts_up(dataset, name) or bool(PLACE_WORDS.intersection(profile.words))
        )
        stamp = (
            profile.whole
            and TIME_WORDS.intersection(profile.words)
            and profile.numbers.min() > 1900
        )
        design = profile.whole and _describes_design(profile)
        return Role.DISPLAY if serial or stamp or design else Role.NUMBER
    if (
        profile.share(DATE) > 0.8
        or profile.share(r"^(\w+://|\S+@\S+$)") > 0.8
        or profile.share(IMAGE_NAME) > 0.8
    ):
        return Role.DISPLAY
    if profile.share(r"(\pL\S*\s+(\S+\s+)*){2}\S|\p{Han}.{5}") > 0.5 and (
        profile.varied > 0.5 or profile.distinct > 100
    ):
        return Role.TEXT
    if name in dataset.categorical and profile.distinct <= 100:
        return Role.DISPLAY if _describes_design(profile) else Role.CATEGORY
    few = profile.distinct <= 100 and (profile.varied <= 0.5 or profile.distinct <= 3)
    if few and profile.distinct > 1 and profile.filled > 0.3 and not _describes_design(profile):
        return Role.CATEGORY
    return Role.DISPLAY


def _names_things(dataset: Dataset, name: str, profile: Profile) -> bool:
    """Tell whether a column holds identifiers, of the rows or of something else."""
    words = profile.words
    measured = profile.numeric and not profile.whole
    named = (
        words[-1] in ID_WORDS - {"index", "key"}
        or words[0] == "id"
        or words in (["index"], ["key"])
    )
    # "userid" is one, but "acid" is not: without a break in the name, the cells must agree.
    named = named or (words[-1].endswith("id") and profile.varied == 1 and not measured)
    if named and not (measured and profile.varied < 0.9):
        return True
    if measured or len(profile.text) < 3 or profile.varied < 1:
        return False
    if profile.numeric:
        return words[-1] in SERIAL_WORDS | {"#", "sample"} or profile.share(r"^0\d") > 0.05
    first = name == dataset.table.columns[0]
    codes = profile.share(r"^\S+$") == 1 and (first or profile.share(r"\d") > 0.9)
    codes = codes or (first and profile.share(r"^\S+( \S+)?$") == 1)
    return (
        codes
        and len(dataset.table.columns) + (dataset.vectors is not None) > 1
        and profile.share(DATE) < 0.5
    )


def _counts_up(dataset: Dataset, name: str) -> bool:
    """Spot row counters: also shuffled, with rows removed, or starting again for each group."""
    numbers = cells.column_numbers(dataset, name)
    if len(numbers) < 8:
        return (
            len(numbers) > 2
            and name == dataset.table.columns[0]
            and bool((np.diff(numbers) == 1).all())
        )
    steps = np.diff(numbers)
    if (
        max(np.mean(steps == 1), np.mean(steps == -1)) > 0.7
        and np.nanmax(numbers) - np.nanmin(numbers) > 5
    ):
        return True
    head = numbers[:SAMPLE_ROWS]
    if len(numbers) < 30 or len(np.unique(head)) < len(head):
        return False
    return bool(
        np.mean(np.diff(np.sort(numbers)) == 1) > 0.8
        or (steps[0] > 0 and (steps == steps[0]).all())
    )


def _describes_design(profile: Profile) -> bool:
    words = [word for word in profile.words if word not in SERIAL_WORDS | {"name", "#"}]
    return bool(words) and re.sub("(name|id|no|number)$", "", words[-1]) in DESIGN_WORDS
