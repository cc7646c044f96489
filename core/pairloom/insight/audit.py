"""Audits: short runs of sampled pairs, whose answers measure the clusters without changing them."""

import threading
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from itertools import chain

import numpy as np

from pairloom.insight.accuracy import Estimate, estimate_accuracy, sample_pairs
from pairloom.project import Link, Project, Snapshot
from pairloom.project.cache import content_key
from pairloom.project.pairs import rows_of
from pairloom.project.store import now as time_now

AUDIT_SIZE = 40
RESULT = "audits"

_writing = threading.Lock()


@dataclass
class Audit:
    id: str
    author: str
    started_at: str
    clustering: str
    """A fingerprint of the clusters that the pairs were drawn from."""
    id_column: str | None
    questions: list[list[str]]
    """The ids of each distinct pair."""
    together: list[bool]
    """For each question, whether those clusters put its rows together."""
    draws: list[int]
    """The question behind each draw. A pair drawn twice is asked once and counts twice."""
    answers: list[bool | None] = field(default_factory=list)
    """Same, different or not sure, for the first questions."""
    stopped: bool = False
    version: int = 1
    """The version of the data whose ids these are."""

    @property
    def finished(self) -> bool:
        return self.stopped or len(self.answers) == len(self.questions)

    def judged(self) -> list[tuple[bool, bool | None]]:
        """Return (placed together, answer) for the draws before the first unanswered one."""
        reached = len(self.answers)
        end = self.draws.index(reached) if reached < len(self.questions) else len(self.draws)
        return [(self.together[each], self.answers[each]) for each in self.draws[:end]]


@dataclass(frozen=True)
class Verdict:
    """What the finished audits of one clustering found."""

    overall: Estimate
    together: Estimate
    apart: Estimate
    stale: bool
    """The clusters have changed since, so the figures describe earlier ones."""

    @property
    def sentence(self) -> str:
        found = self.overall
        if found.share is None:
            return "Every sampled pair was answered “not sure”, so there is no estimate."
        subject = "An earlier version of the clusters was" if self.stale else "The clusters are"
        return (
            f"{subject} right about {found.share:.0%} of pairs (95% interval {found.low:.0%} to"
            f" {found.high:.0%}, from {found.total} sampled pairs; guessing scores 50%)."
        )


def start_audit(project: Project, author: str, seed: int | None = None) -> None:
    """Draw pairs from the current clusters, unless this author has an audit under way.

    Each audit draws afresh: the same pairs again, after the clusters have learnt their answers,
    would flatter them.
    """
    snapshot = project.snapshot()
    labels, rng = snapshot.labels, np.random.default_rng(seed)
    drawn = np.sort(sample_pairs(labels, snapshot.runner_up, AUDIT_SIZE, rng)).tolist()
    pairs = list(dict.fromkeys(map(tuple, drawn)))
    audit = Audit(
        id=uuid.uuid4().hex,
        author=author,
        started_at=time_now(),
        clustering=_fingerprint(snapshot),
        id_column=project.schema.id_column,
        questions=[[snapshot.ids[a], snapshot.ids[b]] for a, b in pairs],
        together=[bool(labels[a] == labels[b]) for a, b in pairs],
        draws=[pairs.index(tuple(pair)) for pair in drawn],
        version=snapshot.source.version,
    )
    with _writing:
        if open_audit(project, author) is None:
            _save(project, [*_stored(project), audit])


def open_audit(project: Project, author: str) -> Audit | None:
    """Return the audit that this author is in the middle of."""
    own = (audit for audit in _load(project) if audit.author == author)
    return next((audit for audit in own if not _is_over(project, audit)), None)


def answer(project: Project, audit_id: str, position: int, same: bool | None) -> None:
    """Save the answer to one question. A repeated or late click does nothing."""

    def change(audit: Audit) -> None:
        if len(audit.answers) == position:
            audit.answers.append(same)

    _edit(project, audit_id, change)


def take_back(project: Project, audit_id: str, position: int) -> None:
    """Forget the answers from this question on."""
    _edit(project, audit_id, lambda audit: setattr(audit, "answers", audit.answers[:position]))


def stop_audit(project: Project, audit_id: str) -> None:
    """End an audit early. The answers so far still count."""
    _edit(project, audit_id, lambda audit: setattr(audit, "stopped", True))


def latest_verdict(project: Project) -> Verdict | None:
    """Pool the audits of the current clusters or, if there are none, of those last audited."""
    audits = [audit for audit in _load(project) if audit.answers and _is_over(project, audit)]
    if not audits:
        return None
    current = _fingerprint(project.snapshot())
    stale = all(audit.clustering != current for audit in audits)
    wanted = audits[-1].clustering if stale else current
    judged = [each for audit in audits if audit.clustering == wanted for each in audit.judged()]

    def among(*placements: bool) -> Estimate:
        return estimate_accuracy([each for each in judged if each[0] in placements])

    return Verdict(among(True, False), among(True), among(False), stale)


def unkept_answers(project: Project, author: str) -> list[Link]:
    """Return the answers of this author's finished audits that are not yet pairs."""
    now, links = project.clustering(), {}
    for audit in _load(project):
        if audit.author != author or not _is_over(project, audit):
            continue
        if audit.id_column != project.schema.id_column:  # its ids may now name other rows
            continue
        for (a, b), same in zip(audit.questions, audit.answers, strict=False):
            if same is not None and a and b:
                opposite = now.stored_pair(a, b, not same)
                overruled = opposite is not None and opposite.created_at >= audit.started_at
                wanted = now.stored_pair(a, b, same) is None and not overruled
                link = Link(a, b, same, confirmed=False, source="audit")
                links[frozenset((a, b))] = link if wanted else None
    return [link for link in links.values() if link]


def _is_over(project: Project, audit: Audit) -> bool:
    """An audit also ends when new data leaves its next question without its rows."""
    if audit.finished or audit.id_column != project.schema.id_column:
        return True
    return any(row_id not in project.ids for row_id in audit.questions[len(audit.answers)])


def _fingerprint(snapshot: Snapshot) -> str:
    return content_key(snapshot.labels)


def _load(project: Project) -> list[Audit]:
    """Return the audits with their rows under the ids of today, and "" for one that is gone."""
    source, audits = project.source, _stored(project)
    for audit in audits:
        if audit.version == source.version or source.versions is None:
            continue
        roster = source.versions.roster(audit.version)
        if audit.id_column == roster.schema.id_column:
            rows = np.append(roster.rows_in(source), -1)[
                rows_of(roster.ids, chain(*audit.questions))
            ]
            audit.questions = np.append(source.ids, "")[rows].reshape(-1, 2).tolist()
            audit.id_column = source.schema.id_column
    return audits


def _stored(project: Project) -> list[Audit]:
    return [Audit(**stored) for stored in project.get_result(RESULT) or []]


def _save(project: Project, audits: list[Audit]) -> None:
    project.put_result(RESULT, [asdict(audit) for audit in audits])


def _edit(project: Project, audit_id: str, change: Callable[[Audit], None]) -> None:
    with _writing:
        audits = _stored(project)
        for audit in audits:
            if audit.id == audit_id and not audit.finished:
                change(audit)
                _save(project, audits)
