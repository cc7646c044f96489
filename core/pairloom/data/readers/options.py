"""The choices about how to read a file, and the error that asks for one."""

from collections.abc import Sequence
from dataclasses import dataclass

from pairloom.errors import InputError

SETTINGS = {"decimal": "decimal mark", "vectors": "vector column", "orient": "JSON layout"}


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file leaves open. None means "work it out"."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The row that holds the column names, counted from 1; 0 if there is none."""
    vectors: str | None = None
    """The column that holds each row's vector, or "none"."""
    usual_vectors: str | None = None
    """The column to take if none was chosen and the file has it."""
    orient: str | None = None
    """Whether the outer keys of a JSON object of objects are the "columns" or the "index"."""
    picture_column: str | None = None
    transpose: bool | None = None
    """Whether the samples are the table's columns."""


class AmbiguousFileError(InputError):
    """The file can be read in more than one way; `option` is the ReadOptions field to set."""

    def __init__(
        self, problem: str, option: str, example: str, choices: Sequence[str] = ()
    ) -> None:
        flag = "--" + option.replace("_", "-")
        setting = SETTINGS.get(option, option.replace("_", " "))
        super().__init__(
            f"{problem} Set the {setting} under Reading options, or with "
            f"{flag} {example} on the command line."
        )
        self.option, self.choices = option, choices
