"""A first guess at the columns' roles, from how they sit together, for the user to confirm."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pairloom.data.column_roles import FEW_LEVELS, column_role, repeats, role_of_names
from pairloom.data.count_roles import annotated_schema, inner_numbers, with_counts_noticed
from pairloom.data.dataset import Dataset
from pairloom.data.hints import Hint, name_words
from pairloom.data.images import naming_column
from pairloom.data.profiles import SAMPLE_ROWS, Profile, profile_column
from pairloom.data.schema import FEATURE_ROLES, Role, Schema

MATRIX_COLUMNS = 50
MAX_CLASSES = 200
ALSO_ADDED = r"(theme|novel)(_original(_\d+)?)?$"
Profiles = dict[str, Profile]
Roles = dict[str, Role]


def guess_schema(dataset: Dataset, known: Mapping[str, Role] | None = None) -> Schema:
    """Guess from what the cells hold. A column's name only settles what they leave open.

    Roles that are `known` are kept, and the other columns are guessed around them.
    """
    known = dict(known or {})
    if annotated := dataset.original.annotated:
        return with_counts_noticed(dataset, annotated_schema(dataset, annotated).with_roles(known))
    roles = dict.fromkeys(dataset.table, Role.NUMBER)
    inner = [name for name in inner_numbers(dataset) if name not in known]
    roles |= _guess_roles(replace(dataset, table=dataset.table.drop(columns=inner)), known)
    return with_counts_noticed(dataset, Schema(roles)).with_roles(known)


def _guess_roles(dataset: Dataset, known: Roles) -> Roles:
    rows = np.random.default_rng(0).choice(dataset.n_rows, min(dataset.n_rows, SAMPLE_ROWS), False)
    sample, commas = dataset.table.iloc[np.sort(rows)], set(dataset.decimal_comma)
    profiles = {name: profile_column(sample[name], name in commas) for name in sample}
    roles = {name: column_role(dataset, name, profile) for name, profile in profiles.items()}
    roles |= dict.fromkeys(_flags_of_a_matrix(dataset, profiles, roles), Role.NUMBER)
    for name in _names_and_remarks(profiles, roles):
        roles[name] = role_of_names(dataset, name, profiles[name])
    ids = sorted(_having(roles, Role.ID), key=_id_rank)
    exported = _exported(profiles)
    roles |= dict.fromkeys([*ids[1:], *exported], Role.DISPLAY)
    if column := naming_column(dataset):
        roles[column] = Role.IMAGE
    roles = Schema(roles).with_roles(known).roles
    has_content = dataset.vectors is not None or bool(dataset.images)
    if not _having(roles, Role.LABEL):
        candidates = {n: p for n, p in profiles.items() if n not in known and n not in exported}
        roles |= _label(profiles, candidates, roles, has_content)
    if not _having(roles, Role.MAP_X, Role.MAP_Y):
        roles |= _own_map(roles, has_content)
    roles |= dict.fromkeys(_details(dataset, profiles, roles, known), Role.DISPLAY) | known
    if not has_content and not _having(roles, *FEATURE_ROLES):
        roles |= _last_resort(profiles, roles) | known
    return roles


def carry_over(schema: Schema, dataset: Dataset) -> Schema:
    """Return the roles for a new version of the data: as before, and guessed for new columns."""
    known = {column: role for column, role in schema.roles.items() if column in dataset.table}
    roles = (guessed := guess_schema(dataset, known)).roles
    if dataset.genes:  # a corrected file may have been normalised since
        schema = replace(schema, counts=guessed.counts)
    if any(role in FEATURE_ROLES for role in known.values()):
        # A new column, such as the clusters of an earlier export, is compared only on request.
        added = [name for name in roles if name not in known and roles[name] in FEATURE_ROLES]
        roles = roles | dict.fromkeys(added, Role.DISPLAY)
    return replace(schema, roles=roles, logged=tuple(c for c in schema.logged if c in known))


def _having(roles: Roles, *wanted: Role) -> list[str]:
    return Schema(roles).columns(*wanted)


def _id_rank(name: str) -> tuple[bool, bool]:
    words = name_words(name)
    return "id" not in words.split(), not Hint.ID.fits(words)


def _flags_of_a_matrix(dataset: Dataset, profiles: Profiles, roles: Roles) -> list[str]:
    """Among many counts or pixels, a column of only 0 and 1 is one more of them."""
    whole = [name for name, profile in profiles.items() if profile.whole]
    if len(whole) < MATRIX_COLUMNS:
        return []
    declared = set(dataset.categorical)
    return [
        name
        for name in whole
        if roles[name] == Role.CATEGORY and profiles[name].distinct == 2 and name not in declared
    ]


def _exported(profiles: Profiles) -> list[str]:
    """Find the columns that an earlier export added, also those that a later one renamed."""
    found, names = [], list(profiles)
    for place, name in enumerate(names):
        suffix = name.removeprefix("confidence")
        cluster, shares = profiles.get(f"cluster{suffix}"), profiles[name].numbers
        clustered = (cluster and cluster.whole) or f"cluster_name{suffix}" in profiles
        if suffix != name and clustered and ((shares >= 0) & (shares <= 1)).all():
            found += [name, f"cluster{suffix}", f"cluster_name{suffix}"]
            # The file's own column may have such a name, but then it does not come straight after.
            found += [each for each in names[place + 1 : place + 3] if re.match(ALSO_ADDED, each)]
    return [name for name in found if name in profiles]


def _names_and_remarks(profiles: Profiles, roles: Roles) -> list[str]:
    """Return the names and rare remarks that pass for text, unless a table has little else."""
    counts = Counter(roles.values())
    others = counts[Role.NUMBER] + counts[Role.CATEGORY]
    texts = _having(roles, Role.TEXT)
    prose = {name for name in texts if _is_prose(profiles[name])}
    if prose or others > 1:
        return [name for name in texts if name not in prose]
    measured = any(not profiles[name].whole for name in _having(roles, Role.NUMBER))
    return [
        name
        for name in texts
        if (others and _are_names(profiles[name])) or (measured and profiles[name].filled <= 0.3)
    ]


def _are_names(profile: Profile) -> bool:
    """Longer runs of capitalised words are titles, or German nouns."""
    return profile.phrasing.words < 2.8 and profile.share(r"^(\p{Lu}\S*\s*)+$") > 0.7


def _is_prose(profile: Profile) -> bool:
    """Names are short, and capitalised but for a particle such as "van"."""
    words = profile.phrasing.words
    later = r"|\s\p{Ll}(\S*$|\S{3}|\S*\s\p{Ll})" if words >= 2.5 else ""
    uncapitalised = profile.share(r"^\p{Ll}" + later) > 0.3
    caseless = words >= 3 and profile.share(r"\p{Ll}") < 0.5
    return profile.filled > 0.3 and (words >= 5 or uncapitalised or caseless)


def _label(profiles: Profiles, candidates: Profiles, roles: Roles, has_content: bool) -> Roles:
    """Find the known classes: by name, or as the odd one out at either end of the table."""
    used = _having(roles, *FEATURE_ROLES)
    words = {
        name: name_words(name)
        for name, profile in candidates.items()
        if roles[name] not in (Role.ID, Role.IMAGE)
        and _could_be_classes(profile)
        and (has_content or any(other != name for other in used))
    }
    if "x" in map(str.lower, roles):
        words = {name: text for name, text in words.items() if text != "y"}
    for hint in (Hint.LABEL, Hint.CLASSES, Hint.GROUPING):
        for name, text in words.items():
            # Under "bird species", words are species but numbers are counts of them.
            noun = hint == Hint.CLASSES and not profiles[name].numeric
            if hint.fits(text) or (noun and hint.ends(text)):
                return {name: Role.LABEL}
    for name in used[-1:] + used[:1]:
        others = {other: profiles[other] for other in used if other != name}
        if name not in words or roles[name] == Role.TEXT:
            continue
        if profiles[name].numeric:
            finer = (
                p.distinct > 2 * profiles[name].distinct or not p.whole for p in others.values()
            )
            odd = Hint.UNNAMED.fits(words[name]) and len(others) >= 3 and all(finer)
        else:
            kinds = {Role.NUMBER if p.numeric else roles[other] for other, p in others.items()}
            enough = has_content or len(others) >= 4 or kinds == {Role.TEXT}
            odd = enough and Role.CATEGORY not in kinds
        if odd or (Hint.OUTCOME.fits(words[name]) and repeats(profiles[name], 10)):
            return {name: Role.LABEL}
    return {}


def _could_be_classes(profile: Profile) -> bool:
    if profile.distinct < 2 or (profile.varied > 0.5 and profile.filled >= 0.5):
        return False
    if not profile.numeric:
        return True
    # Classes are numbered from about 0 with few holes; amounts are not.
    numbered = profile.levels[-1] <= max(2 * profile.distinct, FEW_LEVELS)
    return profile.whole and profile.distinct <= MAX_CLASSES and (numbered or profile.distinct <= 5)


def _own_map(roles: Roles, has_content: bool) -> Roles:
    """Find a map made earlier, such as UMAP_1 and UMAP_2, beside the features it came from."""
    axes = [name for name in _having(roles, Role.NUMBER) if Hint.AXIS.fits(name_words(name))]
    others = has_content or len(_having(roles, *FEATURE_ROLES)) > len(axes)
    return (
        dict(zip(axes, (Role.MAP_X, Role.MAP_Y), strict=True)) if len(axes) == 2 and others else {}
    )


def _details(dataset: Dataset, profiles: Profiles, roles: Roles, known: Roles) -> list[str]:
    """Return the columns that describe the rows, rather than being what the table is about."""
    numbers, categories, texts = (_having(roles, role) for role in FEATURE_ROLES)
    pictured = Role.IMAGE in roles.values() and len(numbers) < 4
    if Role.TEXT in known.values() or dataset.vectors is not None or pictured:
        return numbers + categories + texts
    if texts and len(numbers) < 4 and sum(not profiles[name].whole for name in numbers) < 2:
        return numbers + categories
    if len(numbers) >= max(10, 2 * len(categories)):
        return [name for name in categories if not profiles[name].numeric]
    return []


def _last_resort(profiles: Profiles, roles: Roles) -> Roles:
    """With no likely feature, fall back on the columns that vary."""
    varying = [name for name in roles if profiles[name].distinct > 1 and roles[name] != Role.LABEL]
    names = [name for name in varying if roles[name] != Role.ID]
    numbers = [name for name in names if profiles[name].numeric]
    return dict.fromkeys(numbers, Role.NUMBER) or dict.fromkeys(names, Role.TEXT)
