"""Advice that is worked out between clicks: suggested names, and whether answers still matter."""

import logging
import time

from pairloom.errors import InputError
from pairloom.insight.suggested_names import suggested_names
from pairloom.insight.trend import Trend
from pairloom.project import Project, Snapshot
from pairloom.project.background import Background

REST = 10  # times as long as the work took, so that few clicks have to share the processor with it


class Hints:
    def __init__(self) -> None:
        self.settled = False
        """Whether the latest answers moved few rows."""
        self._names: tuple[Snapshot | None, dict[int, str]] = None, {}
        self._work: Background | None = None
        self._not_before = 0.0

    def names(self, now: Snapshot) -> dict[int, str]:
        """Return the latest suggestions, for the clusters that still have no name."""
        then, names = self._names
        if then is None or then.source is not now.source:
            return {}
        given = set(now.names.values())
        return {
            each: name
            for each, name in names.items()
            if each not in now.names and name not in given
        }

    def refresh(self, project: Project, now: Snapshot) -> None:
        idle = self._work is None or self._work.done.is_set()
        if idle and self._names[0] is not now and time.monotonic() >= self._not_before:
            self._work = Background(lambda progress: self._work_out(project, now))

    def _work_out(self, project: Project, now: Snapshot) -> None:
        start, names = time.thread_time(), {}
        try:
            names = suggested_names(now)
            advice = Trend.from_history(project.history()).advice(len(now.ids))
            self.settled = advice.stage in ("slowing", "settled")
        except InputError:
            pass  # the project was closed or moved, which the page reports
        except Exception:
            logging.getLogger(__name__).exception("The map's hints could not be worked out")
        # The first time also reads the texts, which later times need not.
        rest = REST * (time.thread_time() - start) if self._names[0] else 0
        self._names, self._not_before = (now, names), time.monotonic() + rest
