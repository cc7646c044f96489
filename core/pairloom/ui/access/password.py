"""A shared password: limited attempts, and tickets so that a reload does not ask again."""

import hmac
import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from hashlib import scrypt, sha256
from pathlib import Path

from pairloom.errors import InputError

MIN_LENGTH = 8
WINDOW = 10 * 60
MISSES_PER_ADDRESS = 5
MISSES_PER_SERVER = 50
TICKET_LIFETIME = 7 * 24 * 3600


class Attempts:
    """The wrong passwords of the last `WINDOW` seconds, over all sessions."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._misses: deque[tuple[float, str | None]] = deque()
        self._lock = threading.Lock()

    def verify(self, typed: str, password: str, address: str | None) -> None:
        """Raise InputError unless `typed` is right. Past a limit, even the right one is refused."""
        with self._lock:
            now = self._clock()
            while self._misses and self._misses[0][0] <= now - WINDOW:
                self._misses.popleft()
            own = [miss for miss in self._misses if miss[1] == address]
            for misses, limit in ((own, MISSES_PER_ADDRESS), (self._misses, MISSES_PER_SERVER)):
                if len(misses) >= limit:
                    minutes = math.ceil((misses[0][0] + WINDOW - now) / 60)
                    raise InputError(f"Too many wrong passwords. Try again in {minutes} min.")
            # Digests have one length, so the comparison does not reveal the password's.
            if not hmac.compare_digest(*(sha256(s.encode()).digest() for s in (typed, password))):
                self._misses.append((now, address))
                raise InputError("That is not the password.")


class Tickets:
    """Proofs of sign-in that outlive a restart: a random token in the browser, an empty file here.

    The file is named by a stamp of the password and a hash of the token, and holds neither.
    """

    def __init__(self, folder: Path, password: str) -> None:
        self._folder = folder
        self._password = password

    def issue(self) -> str:
        """A new ticket's token."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.sweep()
        token = secrets.token_urlsafe(32)
        self._path(token).touch()
        return token

    def holds(self, token: str) -> bool:
        """Whether `token` was issued for this password, and is neither old nor revoked."""
        return _is_fresh(self._path(token))

    def revoke(self, token: str) -> None:
        """End the sign-in, in every tab that shares it."""
        self._path(token).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete old tickets, and those of other passwords, which going back would revive."""
        for path in self._folder.glob("*"):
            if not (path.name.startswith(_stamp(self._password, self._folder)) and _is_fresh(path)):
                path.unlink(missing_ok=True)

    def _path(self, token: str) -> Path:
        stamp = _stamp(self._password, self._folder)
        return self._folder / f"{stamp}-{sha256(token.encode()).hexdigest()}"


@lru_cache(maxsize=4)
def _stamp(password: str, folder: Path) -> str:
    """Slow and short, so that a copy of the folder is of little use for guessing the password."""
    return scrypt(password.encode(), salt=bytes(folder.resolve()), n=2**14, r=8, p=5, dklen=4).hex()


def _is_fresh(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime < TICKET_LIFETIME
    return False
