"""How the columns sit together. Each rule returns the roles that it changes."""

import re

import numpy as np

from pairloom.data.dataset import Dataset
from pairloom.data.images import picture_name_column
from pairloom.data.roles.column import SAMPLE_ROWS, Column
from pairloom.data.roles.column_rules import column_role
from pairloom.data.roles.label_rules import find_label
from pairloom.data.roles.name_hints import Hint
from pairloom.data.roles.table import Roles, Table, all_as
from pairloom.data.schema import FEATURE_ROLES, Role, Schema

MATRIX_COLUMNS = 50
ALSO_EXPORTED = r"(theme|novel|signed_off)(_original(_\d+)?)?$"


def table_roles(dataset: Dataset, known: Roles) -> Roles:
    rows = np.random.default_rng(0).choice(dataset.n_rows, min(dataset.n_rows, SAMPLE_ROWS), False)
    sample = dataset.table.iloc[np.sort(rows)]
    columns = {name: Column.of(dataset, name, sample[name]) for name in sample}
    table = Table(dataset, columns, {name: column_role(columns[name]) for name in columns}, known)
    for rule in (flags_among_counts, names_and_remarks, spare_ids, earlier_export, picture_names):
        table.roles |= rule(table)
    table.roles = Schema(table.roles).with_roles(known).roles
    for rule in (known_label, own_map, side_details, last_resort):
        table.roles |= rule(table) | known
    return table.roles


def flags_among_counts(table: Table) -> Roles:
    """Among many counts or pixels, a column of only 0 and 1 is one more of them."""
    if sum(column.whole for column in table.columns.values()) < MATRIX_COLUMNS:
        return {}
    flags = [each for each in table.having(Role.CATEGORY) if not each.worded and each.distinct == 2]
    return all_as(Role.NUMBER, flags)


def names_and_remarks(table: Table) -> Roles:
    """Names and rare remarks pass for text only in a table that has little else."""
    texts, others = table.having(Role.TEXT), table.having(Role.NUMBER, Role.CATEGORY)
    doubtful = [column for column in texts if not _is_prose(column)]
    if len(doubtful) == len(texts) and len(others) < 2:
        measured = any(not column.whole for column in table.having(Role.NUMBER))
        doubtful = [
            column
            for column in texts
            if (others and _are_names(column)) or (measured and column.filled <= 0.3)
        ]
    return {column.name: column_role(column, other_than=Role.TEXT) for column in doubtful}


def spare_ids(table: Table) -> Roles:
    """Of several ids, the one most plainly named is the row id."""

    def rank(column: Column) -> tuple[bool, bool]:
        return "id" not in column.title.split(), not column.is_named(Hint.ID)

    return all_as(Role.DISPLAY, sorted(table.having(Role.ID), key=rank)[1:])


def earlier_export(table: Table) -> Roles:
    """The columns that an export added are only shown, also once a later one has renamed them."""
    found, columns, names = [], table.columns, list(table.columns)
    for place, name in enumerate(names):
        suffix = name.removeprefix("confidence")
        cluster, shares = columns.get(f"cluster{suffix}"), columns[name].numbers
        clustered = (cluster and cluster.whole) or f"cluster_name{suffix}" in columns
        if suffix != name and clustered and ((shares >= 0) & (shares <= 1)).all():
            found += [name, f"cluster{suffix}", f"cluster_name{suffix}"]
            # The file's own column may have such a name, but then it does not come straight after.
            following = names[place + 1 : place + 3]
            found += [each for each in following if re.match(ALSO_EXPORTED, each)]
    return {name: Role.DISPLAY for name in found if name in columns}


def picture_names(table: Table) -> Roles:
    name = picture_name_column(table.dataset)
    return {name: Role.IMAGE} if name else {}


def known_label(table: Table) -> Roles:
    if table.having(Role.LABEL):
        return {}
    label = find_label(table, barred={*table.known, *earlier_export(table)})
    return {label.name: Role.LABEL} if label else {}


def own_map(table: Table) -> Roles:
    """A map made earlier, such as UMAP_1 and UMAP_2, beside the features that it came from."""
    axes = [column.name for column in table.having(Role.NUMBER) if column.is_named(Hint.AXIS)]
    chosen = table.having(Role.MAP_X, Role.MAP_Y) or table.known.keys() & axes
    if chosen or len(axes) != 2 or not (table.has_content or len(table.having(*FEATURE_ROLES)) > 2):
        return {}
    return {axes[0]: Role.MAP_X, axes[1]: Role.MAP_Y}


def side_details(table: Table) -> Roles:
    """Columns that describe the rows, and are not what the table is about, are only shown."""
    numbers, categories, texts = map(table.having, FEATURE_ROLES)
    pictured = table.having(Role.IMAGE) and len(numbers) < 4
    if Role.TEXT in table.known.values() or table.dataset.vectors is not None or pictured:
        return all_as(Role.DISPLAY, numbers + categories + texts)
    if texts and len(numbers) < 4 and sum(not column.whole for column in numbers) < 2:
        return all_as(Role.DISPLAY, numbers + categories)
    if len(numbers) >= max(10, 2 * len(categories)):
        return all_as(Role.DISPLAY, [column for column in categories if not column.numeric])
    return {}


def last_resort(table: Table) -> Roles:
    """With nothing else to compare, fall back on the columns that vary."""
    if table.has_content or table.having(*FEATURE_ROLES):
        return {}
    varying = [column for column in table.having(Role.DISPLAY) if column.distinct > 1]
    numbers = [column for column in varying if column.numeric]
    return all_as(Role.NUMBER, numbers) or all_as(Role.TEXT, varying)


def _are_names(column: Column) -> bool:
    """Longer runs of capitalised words are titles, or German nouns."""
    return column.phrasing.words < 2.8 and column.share(r"^(\p{Lu}\S*\s*)+$") > 0.7


def _is_prose(column: Column) -> bool:
    """Names are short, and capitalised but for a particle such as "van"."""
    words = column.phrasing.words
    later = r"|\s\p{Ll}(\S*$|\S{3}|\S*\s\p{Ll})" if words >= 2.5 else ""
    uncapitalised = column.share(r"^\p{Ll}" + later) > 0.3
    caseless = words >= 3 and column.share(r"\p{Ll}") < 0.5
    return column.filled > 0.3 and (words >= 5 or uncapitalised or caseless)
