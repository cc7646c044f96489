"""A first guess at each column's role, for the user to confirm."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from pairloom.data.dataset import Dataset
from pairloom.data.profiles import ID_WORDS, SAMPLE_ROWS, Profile, column_role, profile_column
from pairloom.data.schema import FEATURE_ROLES, Role, Schema

LABEL_WORDS = (
    *("label", "labels", "class", "target", "truth", "y", "intent", "diagnosis", "outcome"),
    *("species", "variety", "category", "topic", "cluster"),
)
WEAK_LABEL_WORDS = ("type", "group")


def guess_schema(dataset: Dataset, known: Mapping[str, Role] | None = None) -> Schema:
    """Guess from what the cells hold, and from the usual words for ids, labels and batches.

    Roles that are `known` are kept, and the other columns are guessed around them.
    """
    known = dict(known or {})
    rows = np.random.default_rng(0).choice(dataset.n_rows, min(dataset.n_rows, SAMPLE_ROWS), False)
    sample = dataset.table.iloc[np.sort(rows)]
    profiles = {
        name: profile_column(sample[name], name in dataset.decimal_comma) for name in sample
    }
    roles = {name: column_role(dataset, name, profile) for name, profile in profiles.items()}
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
        and (has_content or any(other != name for other in used))
    ]
    for word in (*LABEL_WORDS, *WEAK_LABEL_WORDS):
        alone = word in (*WEAK_LABEL_WORDS, "y", "category")
        coordinate = word == "y" and "x" in map(str.lower, roles)
        for name in candidates:
            words = [w for w in profiles[name].words if w not in ("name", "id", "true", "known")]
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
