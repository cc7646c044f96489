"""Which other computers a path in a project may lead to: only those that the user has named.

Merely to look at a network path, Windows signs in to the computer that it names, and a project
file may come from anyone. So the user's shares are noted beside the projects, not in them.
"""

import ntpath
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PureWindowsPath

from pairloom.data.home import home


def note_given(path: Path | str) -> None:
    """Remember the share, if any, of a path that the user gave."""
    if receipt := _receipt(path):
        with suppress(OSError):
            home().mkdir(mode=0o700, parents=True, exist_ok=True)
            receipt.parent.mkdir(exist_ok=True)
            receipt.touch()


def may_visit(path: Path | str) -> bool:
    receipt = _receipt(path)
    return receipt is None or receipt.exists()


def _receipt(path: Path | str) -> Path | None:
    spelled = str(PureWindowsPath(str(path)))
    if not spelled.startswith(("\\\\", "\\??\\")):
        return None
    share = ntpath.splitdrive(spelled)[0] or spelled
    return home() / "shares" / sha256(ascii(share.lower()).encode()).hexdigest()
