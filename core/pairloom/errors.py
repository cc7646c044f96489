"""The error that users see."""


class InputError(ValueError):
    """Something the user can put right. The message names the file, the place and the cause."""
