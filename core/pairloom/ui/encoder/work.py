"""A project's encoding: the job that makes it, and where the result is kept.

The job belongs to the project, not to a browser tab, so it survives a reload and colleagues see it.
"""

import logging
import threading
import uuid
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from pairloom.constraints import PairSet
from pairloom.data import FEATURE_ROLES, Role
from pairloom.data.models.catalogue import check_text_model
from pairloom.encode.code_features import uncoded
from pairloom.encode.study import Plan, Study, run_study, run_study_without
from pairloom.encode.summary import Summary
from pairloom.errors import InputError
from pairloom.insight.own_labels import with_learned
from pairloom.numeric.progress import Progress
from pairloom.project import Commands, Project, Snapshot, jobs
from pairloom.project.cache import ArrayCache, content_key
from pairloom.ui.encoder.staleness import answers_key, same_data, settings_key

RESULT = "encoder"
BORROWED = ("merge", "split", "move")
"""Gestures whose pairs the app picks from its own clusters. They cannot test an encoding."""

log = logging.getLogger(__name__)


@dataclass
class Work:
    job: jobs.Job | None = None
    study: Study | None = None
    """The latest result. It stays while another job runs, and if that job fails."""
    filed: threading.Event = field(default_factory=threading.Event)

    @property
    def running(self) -> bool:
        return bool(self.job and not self.filed.is_set())


_work: WeakKeyDictionary[Project, Work] = WeakKeyDictionary()
_lock = threading.RLock()


def work_on(project: Project) -> Work:
    with _lock:
        return _work.setdefault(project, Work())


def start(project: Project, cache: ArrayCache, plan: Plan) -> None:
    """Begin a study, unless one is under way."""
    snapshot = project.snapshot()
    source, plan = snapshot.source, replace(plan, evidence=own_judgements(snapshot))
    column = plan.labels.column if plan.labels and not plan.labels.own else ""
    call: tuple[Any, ...]
    if source.schema.roles.get(column) in FEATURE_ROLES:  # so the engine has seen these labels
        # Other texts need the model again, and a worker does not know that the server is shared.
        if source.schema.roles[column] == Role.TEXT and len(source.schema.columns(Role.TEXT)) > 1:
            check_text_model(source.schema.text_model)
        call = run_study_without, column, replace(source.dataset, images={}), source.schema, plan
    else:
        plan = with_learned(plan, snapshot)
        call = run_study, uncoded(source.features()).matrix, plan
    basis = {
        "data_key": source.key,
        "answers_key": answers_key(snapshot),
        "settings_key": None if plan.learned is None else settings_key(snapshot),
    }
    with _lock:
        work = work_on(project)
        if work.running:
            return
        work.filed.clear()
        work.job = jobs.submit(*call)
        arguments = project, cache, work, work.job, basis
        threading.Thread(target=_file_when_done, args=arguments, daemon=True).start()


def latest(project: Project, cache: ArrayCache) -> tuple[Summary | None, Study | None]:
    """Return the last summary, and its codes if they are at hand and are those of these rows."""
    work, summary = work_on(project), _summary(project)
    if not summary or not same_data(summary, project.source):
        return summary, None
    if not work.study and (kept := cache.load(_key(project, summary))):
        n_clusters = summary.parameters["n_clusters"]
        work.study = Study(kept["runs"], n_clusters, kept["stability"], summary)
    return summary, work.study


def use_codes(
    do: Commands, parameters: dict[str, Any] | None, progress: Progress | None = None
) -> None:
    """Compare rows by the codes that these parameters give, or with None as they were before."""
    project, summary = do.project, _summary(do.project)
    source = project.source
    do.replace(source.dataset, replace(source.schema, codes=parameters), progress)
    if summary and same_data(summary, source):  # a study always starts from the original features
        summary.recoded_keys.append(project.source.key)
        _store(project, summary)


def own_judgements(snapshot: Snapshot) -> PairSet:
    """Return the pairs in force that did not come from the app's clusters."""
    pairs = [pair for pair in snapshot.pairs if pair.source not in BORROWED]
    kinds = ([(p.row_a, p.row_b) for p in pairs if p.same == same] for same in (True, False))
    return PairSet.from_pairs(len(snapshot.ids), *kinds)


def _file_when_done(
    project: Project, cache: ArrayCache, work: Work, job: jobs.Job, basis: dict[str, Any]
) -> None:
    try:
        job.wait()
        if job.state == "done":
            summary = replace(job.result.summary, stamp=uuid.uuid4().hex, **basis)
            study = work.study = replace(job.result, summary=summary)
            cache.save(_key(project, summary), {"runs": study.runs, "stability": study.stability})
            _store(project, summary)
    finally:
        work.filed.set()


def _summary(project: Project) -> Summary | None:
    if study := work_on(project).study:
        return study.summary
    stored = project.get_result(RESULT)
    return Summary.from_dict(stored) if stored else None


def _store(project: Project, summary: Summary) -> None:
    try:
        project.put_result(RESULT, summary.to_dict())
    except InputError as error:  # a full disk, or the project was deleted meanwhile
        log.warning("The encoder's result was not saved. %s", error)


def _key(project: Project, summary: Summary) -> str:
    return content_key(RESULT, project.id, summary.stamp)
