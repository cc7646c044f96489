"""The question that one visitor is being asked. People who answer at once get different ones."""

import threading
import time
from weakref import WeakKeyDictionary

from pairloom.project import Conflict, Snapshot
from pairloom.project.asking import Question, QuestionKind, next_question
from pairloom.project.source import Source

PRESENT_SECONDS = 8  # an open map is heard from every two

_heard: WeakKeyDictionary["Interview", tuple[int, float]] = WeakKeyDictionary()
"""For each interview: the identity of the data that it is about, and when it was last shown."""
_lock = threading.Lock()


class Interview:
    def __init__(self) -> None:
        self.kind: QuestionKind = "auto"
        self.question: Question | None = None
        self._chosen_from: Snapshot | None = None
        self._earlier_conflicts: list[Conflict] | None = None
        """Those there were when a colleague began to edit under this question."""

    def fix_kind(self, kind: QuestionKind) -> None:
        if kind != self.kind:
            self.kind = kind
            self.move_on()

    def move_on(self) -> None:
        self.question = self._chosen_from = self._earlier_conflicts = None

    def sit_through(self, before: Snapshot, now: Snapshot) -> None:
        """Keep the question through someone else's edit, unless that settled it."""
        if self.question and self.question.is_open(before) and not self.question.is_open(now):
            self.question = None
        if self._earlier_conflicts is None:
            self._earlier_conflicts = before.conflicts

    def conflicts(self, now: Snapshot, author: str) -> list[Conflict]:
        """A contradiction among colleagues' pairs waits until this question has been answered."""
        if self._earlier_conflicts is None:
            return now.conflicts
        earlier = {conflict.pair for conflict in self._earlier_conflicts}
        return [
            conflict
            for conflict in now.conflicts
            if conflict.pair in earlier or any(link.author == author for link in conflict.links)
        ]

    def ask(self, now: Snapshot) -> Question | None:
        if self.question is None and self._chosen_from is not now:
            self.question = next_question(now, self.kind, self._taken(now.source))
            self._chosen_from = now
        with _lock:
            _heard[self] = id(now.source), time.monotonic()
        return self.question

    def _taken(self, source: Source) -> list[int]:
        with _lock:
            questions = [
                other.question
                for other, (data, when) in _heard.items()
                if data == id(source) and time.monotonic() - when < PRESENT_SECONDS
            ]
        return [row for question in questions if question for row in question.rows]
