"""A first guess at the columns' roles, for the user to confirm.

Each column is judged alone (`column_rules`), then the table as a whole (`table_rules`).
docs/data.md sums up the result for users.
"""

from collections.abc import Mapping
from dataclasses import replace

from pairloom.data.dataset import Dataset
from pairloom.data.roles.count_rules import annotated_schema, inner_numbers, with_counts_noticed
from pairloom.data.roles.table_rules import table_roles
from pairloom.data.schema import FEATURE_ROLES, Role, Schema


def guess_schema(dataset: Dataset, known: Mapping[str, Role] | None = None) -> Schema:
    """Guess from what the cells hold. A column's name only settles what they leave open.

    Roles that are `known` are kept, and the other columns are guessed around them.
    """
    known = dict(known or {})
    if annotated := dataset.original.annotated:
        return with_counts_noticed(dataset, annotated_schema(dataset, annotated).with_roles(known))
    roles = dict.fromkeys(dataset.table, Role.NUMBER)
    inner = [name for name in inner_numbers(dataset) if name not in known]
    roles |= table_roles(replace(dataset, table=dataset.table.drop(columns=inner)), known)
    return with_counts_noticed(dataset, Schema(roles)).with_roles(known)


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
