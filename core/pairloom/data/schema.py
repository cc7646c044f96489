"""What each column is for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, Self

from pairloom.data.dataset import Dataset
from pairloom.data.models.catalogue import SHADES, WORDS
from pairloom.data.wording import listed
from pairloom.errors import InputError


class Role(StrEnum):
    ID = "id"
    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"
    IMAGE = "image"
    LABEL = "label"
    DISPLAY = "display"
    MAP_X = "map_x"
    MAP_Y = "map_y"


FEATURE_ROLES = (Role.NUMBER, Role.CATEGORY, Role.TEXT)
SINGLE_ROLES = {
    Role.ID: "the row id",
    Role.IMAGE: "the image name",
    Role.LABEL: "the known label",
    Role.MAP_X: "the map's x",
    Role.MAP_Y: "the map's y",
}

Scaling = Literal["auto", "each", "together"]


@dataclass(frozen=True)
class Schema:
    """The role of each column, and the choices about how rows are compared."""

    roles: dict[str, Role] = field(default_factory=dict)
    logged: tuple[str, ...] = ()
    scaling: Scaling = "auto"
    text_model: str = WORDS
    """`words`, `sentences`, or the name or folder of a sentence model."""
    use_vectors: bool = True
    picture_model: str = SHADES
    """`shades`, `objects`, or the name or folder of a picture model."""
    codes: dict[str, Any] | None = None
    """The encoder's parameters, if rows are compared by their codes."""
    counts: bool = False
    """The vectors, or else the number columns, are counts: allow for each row's total, and log."""

    def columns(self, *roles: Role | str) -> list[str]:
        """Return the columns that have any of these roles, in the table's order."""
        return [column for column, role in self.roles.items() if role in roles]

    def column(self, role: Role) -> str | None:
        return next(iter(self.columns(role)), None)

    @property
    def id_column(self) -> str | None:
        return self.column(Role.ID)

    @property
    def label_column(self) -> str | None:
        return self.column(Role.LABEL)

    def with_role(self, column: str, role: Role | str) -> Self:
        """Give a column a role. If only one column may have it, the last holder is just shown."""
        return self.with_roles({column: role})

    def with_roles(self, given: Mapping[str, Role | str]) -> Self:
        roles = dict(self.roles)
        for column, role in given.items():
            if column not in roles:
                raise InputError(f"There is no column {column!r}. The columns are {listed(roles)}.")
            if role in SINGLE_ROLES:
                # Two that are both given the role keep it, for `check` to refuse.
                former = [other for other in self.columns(Role(role)) if other not in given]
                roles |= dict.fromkeys(former, Role.DISPLAY)
            roles[column] = Role(role)
        return replace(self, roles=roles)

    def check(self, dataset: Dataset) -> None:
        """Raise an InputError if these roles cannot describe the dataset."""
        if absent := [column for column in self.roles if column not in dataset.table]:
            raise InputError(f"{dataset.name} has no column {listed(absent)}.")
        for role, words in SINGLE_ROLES.items():
            if len(columns := self.columns(role)) > 1:
                raise InputError(f"Only one column can be {words}, not {listed(columns)}.")
        if len(self.columns(Role.MAP_X, Role.MAP_Y)) == 1:
            raise InputError("Your own map needs two columns: one for x and one for y.")

    def to_dict(self) -> dict[str, Any]:
        # A list, so that the order of the columns survives a store that sorts keys.
        roles = [[column, str(role)] for column, role in self.roles.items()]
        return asdict(self) | {"roles": roles, "logged": list(self.logged)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        roles = {column: Role(role) for column, role in stored["roles"]}
        return replace(cls(**stored), roles=roles, logged=tuple(stored["logged"]))
