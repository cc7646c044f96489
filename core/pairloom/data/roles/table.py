"""What the rules know about a table: its columns, and their roles so far."""

from dataclasses import dataclass

from pairloom.data.dataset import Dataset
from pairloom.data.roles.column import Column
from pairloom.data.schema import Role

Roles = dict[str, Role]


@dataclass(eq=False)
class Table:
    dataset: Dataset
    columns: dict[str, Column]
    roles: Roles
    known: Roles
    """The roles that the user gave."""

    def having(self, *roles: Role) -> list[Column]:
        return [column for name, column in self.columns.items() if self.roles[name] in roles]

    @property
    def has_content(self) -> bool:
        """Whether there are vectors or pictures to compare, whatever the columns hold."""
        return self.dataset.vectors is not None or bool(self.dataset.images)


def all_as(role: Role, columns: list[Column]) -> Roles:
    return {column.name: role for column in columns}
