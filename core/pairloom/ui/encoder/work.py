"""A project's encoding: the job that makes it, and where the result is kept.

The job belongs to the project, not to a browser tab, so it survives a reload and colleagues see it.
"""

import logging
import threading
import uuid
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from pairloom.constraints import PairSet
from pairloom.data import FEATURE_ROLES
from pairloom.encode.study import Plan, Study, run_study, run_study_without
from pairloom.errors import InputError
from pairloom.project import Project, Snapshot, jobs
from pairloom.project.cache import ArrayCache, content_key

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
    source, column = project.source, plan.labels.column if plan.labels else ""
    with _lock:
        work = work_on(project)
        if work.running:
            return
        work.filed.clear()
        if source.schema.roles.get(column) in FEATURE_ROLES:
            dataset = replace(source.dataset, images={})
            work.job = jobs.submit(run_study_without, column, dataset, source.schema, plan)
        else:
            work.job = jobs.submit(run_study, source.features().matrix, plan)
        arguments = project, cache, work, work.job, source.key
        threading.Thread(target=_file_when_done, args=arguments, daemon=True).start()


def latest(project: Project, cache: ArrayCache) -> tuple[dict[str, Any] | None, Study | None]:
    """Return the summary for the data as it stands, and the codes if they are still at hand."""
    work = work_on(project)
    study = work.study
    summary = study.summary if study else project.get_result(RESULT)
    if not summary or summary.get("data_key") != project.source.key:
        return None, None
    if not study and (kept := cache.load(_key(project, summary))):
        n_clusters = summary["parameters"]["n_clusters"]
        study = work.study = Study(kept["runs"], n_clusters, kept["stability"], summary)
    return summary, study


def own_judgements(snapshot: Snapshot) -> PairSet:
    """Return the pairs in force that did not come from the app's clusters."""
    pairs = [pair for pair in snapshot.pairs if pair.source not in BORROWED]
    kinds = ([(p.row_a, p.row_b) for p in pairs if p.same == same] for same in (True, False))
    return PairSet.from_pairs(len(snapshot.ids), *kinds)


def _file_when_done(
    project: Project, cache: ArrayCache, work: Work, job: jobs.Job, data_key: str
) -> None:
    try:
        job.wait()
        if job.state == "done":
            study: Study = job.result
            study.summary.update(data_key=data_key, stamp=uuid.uuid4().hex)
            work.study = study
            arrays: dict[str, np.ndarray] = {"runs": study.runs, "stability": study.stability}
            cache.save(_key(project, study.summary), arrays)
            project.put_result(RESULT, study.summary)
    except InputError as error:  # a full disk, or the project was deleted meanwhile
        log.warning("The encoder's result was not saved. %s", error)
    finally:
        work.filed.set()


def _key(project: Project, summary: dict[str, Any]) -> str:
    return content_key(RESULT, project.id, summary["stamp"])
