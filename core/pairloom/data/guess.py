"""A first guess at each column's role, for the user to confirm."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pairloom.data import cells
from pairloom.data.dataset import Dataset
from pairloom.data.schema import FEATURE_ROLES, Role, Schema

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
LABEL_WORDS = (
    *("label", "labels", "class", "target", "truth", "y", "intent", "diagnosis", "outcome"),
    *("species", "variety", "category", "topic", "cluster"),
)
WEAK_LABEL_WORDS = ("type", "group")
DESIGN_WORDS = {
    "batch",
    "plate",
    "well",
    "replicate",
    "rep",
    "run",
    "lane",
    "study",
    "fold",
    "split",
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


def guess_schema(dataset: Dataset, known: Mapping[str, Role] | None = None) -> Schema:
    """Guess from what the cells hold, and from the usual words for ids, labels and batches.

    Roles that are `known` are kept, and the other columns are guessed around them.
    """
    known = dict(known or {})
    rows = np.random.default_rng(0).choice(dataset.n_rows, min(dataset.n_rows, SAMPLE_ROWS), False)
    sample = dataset.table.iloc[np.sort(rows)]
    profiles = {name: _profile(sample[name], name in dataset.decimal_comma) for name in sample}
    roles = {name: _role(dataset, name, profile) for name, profile in profiles.items()}
    ids = [name for name in roles if roles[name] == Role.ID]
    ids.sort(key=lambda name: not ID_WORDS.intersection(profiles[name].words))
    roles |= dict.fromkeys(ids[1:], Role.DISPLAY) | _image_names(dataset, profiles)
    schema = Schema(roles)
    for name, role in known.items():
        schema = schema.with_role(name, role)
    roles = dict(schema.roles)
    has_content = dataset.vectors is not None or bool(dataset.images)
    open_profiles = {name: profile for name, profile in profiles.items() if name not in known}
    if not schema.label_column and (label := _label(profiles, roles, has_content, open_profiles)):
        roles[label] = Role.LABEL
    if not schema.columns(Role.MAP_X, Role.MAP_Y):
        roles |= _own_map(roles, has_content)
    roles |= dict.fromkeys(_annotations(dataset, profiles, roles, known), Role.DISPLAY) | known
    if not has_content and not any(role in FEATURE_ROLES for role in roles.values()):
        roles |= _last_resort(profiles, roles) | known
    return Schema(roles)


def carry_over(schema: Schema, dataset: Dataset) -> Schema:
    """Return the roles for a new version of the data: as before, and guessed for new columns."""
    known = {column: role for column, role in schema.roles.items() if column in dataset.table}
    roles = guess_schema(dataset, known).roles
    if any(role in FEATURE_ROLES for role in known.values()):
        # A new column, such as the clusters of an earlier export, is compared only on request.
        added = [name for name in roles if name not in known and roles[name] in FEATURE_ROLES]
        roles = roles | dict.fromkeys(added, Role.DISPLAY)
    return replace(schema, roles=roles, logged=tuple(c for c in schema.logged if c in known))


def _image_names(dataset: Dataset, profiles: dict[str, Profile]) -> dict[str, Role]:
    if not dataset.images:
        return {}
    found = {
        name: sum(cell in dataset.images for cell in set(p.text)) for name, p in profiles.items()
    }
    return {max(found, key=lambda name: found[name]): Role.IMAGE}


def _profile(column: pd.Series, decimal_comma: bool) -> Profile:
    trimmed = cells.trimmed(column)
    text = pd.Series(trimmed.filter(~cells.is_missing(trimmed)), dtype="str")
    gaps = cells.matches(trimmed, "^(|NA)$")
    numbers = cells.parse_numbers(column, decimal_comma)
    words = re.findall(
        r"[^\W\d_]+|\d+|#", re.sub(r"([a-z])([A-Z])", r"\1 \2", str(column.name)).lower()
    )
    return Profile(
        words or [""],
        text,
        numbers[~np.isnan(numbers)],
        1 - gaps.mean(),
        len(set(map(cells.category_key, text.unique()))),
    )


def _role(dataset: Dataset, name: str, profile: Profile) -> Role:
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
    return bool(np.mean(np.diff(np.sort(numbers)) == 1) > 0.8 or (steps > 0).all())


def _describes_design(profile: Profile) -> bool:
    words = [word for word in profile.words if word not in SERIAL_WORDS | {"name", "#"}]
    return bool(words) and re.sub("(name|id|no|number)$", "", words[-1]) in DESIGN_WORDS


def _label(
    profiles: dict[str, Profile],
    roles: dict[str, Role],
    has_content: bool,
    undecided: Collection[str],
) -> str | None:
    """Find the known classes, by name or as the odd one out at either end of the table."""
    used = [name for name in roles if roles[name] in FEATURE_ROLES]
    candidates = [
        name
        for name, profile in profiles.items()
        if name in undecided
        and roles[name] not in (Role.ID, Role.IMAGE)
        and profile.distinct > 1
        and (profile.varied <= 0.5 or profile.filled < 0.5)
        and (not profile.numeric or (profile.whole and profile.distinct <= 200))
        and (has_content or set(used) - {name})
    ]
    for word in (*LABEL_WORDS, *WEAK_LABEL_WORDS):
        for name in candidates:
            words = [w for w in profiles[name].words if w not in ("name", "id", "true", "known")]
            alone = word in (*WEAK_LABEL_WORDS, "y", "category")
            coordinate = word == "y" and "x" in map(str.lower, roles)
            if (words == [word] if alone else words[-1:] == [word]) and not coordinate:
                return name
    for name in used[-1:] + used[:1]:
        profile, others = profiles[name], [other for other in used if other != name]
        if name not in candidates or (profile.numeric and profile.distinct > 30):
            continue
        if profile.numeric:
            measured = [
                profiles[o].distinct > 2 * profile.distinct or not profiles[o].whole for o in others
            ]
            flag = (
                set(profile.numbers) == {0, 1}
                and sum(profiles[o].distinct == 2 for o in others) < 2
            )
            if len(others) >= 3 and (all(measured) or flag):
                return name
        elif all(roles[o] != Role.CATEGORY for o in others) and (
            has_content or len(others) >= 4 or all(roles[o] == Role.TEXT for o in others)
        ):
            return name
    return None


def _own_map(roles: dict[str, Role], has_content: bool) -> dict[str, Role]:
    """Find a map made earlier, such as UMAP_1 and UMAP_2, beside the features it came from."""
    pattern = r"(?i)(x_)?(umap|t-?sne|map)[ _.-]?[012xy]"
    axes = [name for name in roles if roles[name] == Role.NUMBER and re.fullmatch(pattern, name)]
    others = has_content or sum(role in FEATURE_ROLES for role in roles.values()) > len(axes)
    return (
        dict(zip(axes, (Role.MAP_X, Role.MAP_Y), strict=True)) if len(axes) == 2 and others else {}
    )


def _annotations(
    dataset: Dataset, profiles: dict[str, Profile], roles: dict[str, Role], known: dict[str, Role]
) -> list[str]:
    """Return the columns that describe the rows, rather than being what the table is about."""
    numbers, categories, texts = ([n for n in roles if roles[n] == role] for role in FEATURE_ROLES)
    if Role.TEXT in known.values():
        return numbers + categories + texts
    if dataset.vectors is not None or (Role.IMAGE in roles.values() and len(numbers) < 4):
        return numbers + categories + texts
    prose = [
        n for n in texts if profiles[n].filled > 0.3 and profiles[n].share(r"\b\p{Ll}{2,}\s") > 0.5
    ]
    if prose and len(numbers) < 4:
        return numbers + categories + [name for name in texts if name not in prose]
    if len(numbers) >= max(10, 2 * len(categories)):
        return categories + texts
    return texts if numbers or len(categories) > 2 else categories if texts else []


def _last_resort(profiles: dict[str, Profile], roles: dict[str, Role]) -> dict[str, Role]:
    """With no likely feature, fall back on the columns that vary."""
    varying = [name for name in roles if profiles[name].distinct > 1 and roles[name] != Role.LABEL]
    names = [name for name in varying if roles[name] != Role.ID]
    numbers = [name for name in names if profiles[name].numeric]
    return dict.fromkeys(numbers, Role.NUMBER) or dict.fromkeys(names, Role.TEXT)
