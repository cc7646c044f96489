"""Work that a page can watch, and walk away from."""

import threading
from collections.abc import Callable

from pairloom.numeric.progress import Progress


class Background:
    def __init__(self, work: Callable[[Progress], object]) -> None:
        self.share, self.words = 0.0, "Forming the clusters"
        self.error: Exception | None = None
        self.done = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._report)
        except Exception as error:  # raised again in the thread that waits
            self.error = error
        finally:
            self.done.set()

    def _report(self, share: float, words: str) -> None:
        self.share, self.words = share, words
