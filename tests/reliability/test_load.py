"""Many writers, many projects and many edits, without a browser."""

import gc
import os
import random
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from pairloom.data import load_example
from pairloom.errors import InputError
from pairloom.project import Commands, Library, Link, StorageError
from pairloom.project.library import KEPT_OPEN

# Each line printed acknowledges an edit. Every process resends the last edit of the one before,
# as a browser does when it has heard no answer.
WRITER = """
import itertools, os, sys
from pathlib import Path
from pairloom.project import Link, Project
for first in sys.stdin:
    if os.fork():
        os.wait()
        print("dead", flush=True)
        continue
    project = Project.from_file(Path(sys.argv[1]))
    for n in itertools.count(int(first)):
        project.commit("ann", "pair", [Link(a, f"x{n}", False) for a in "12"], f"u{n}")
        os.write(1, b"%d %d\\n" % (os.getpid(), n))
"""


@pytest.fixture
def library(home):
    with closing(Library(home)) as library:
        yield library


def wine(library):
    return library.create(*load_example("wine"), 3)


def test_edits_outlive_kills_in_the_middle_of_writing(library):
    project, rng, acknowledged = wine(library), random.Random(0), -1
    command = [sys.executable, "-c", WRITER, *(library.folder / "projects").iterdir()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as writers:
        for _ in range(30):
            print(acknowledged + 1, file=writers.stdin, flush=True)
            pid, acknowledged = map(int, writers.stdout.readline().split())
            time.sleep(rng.uniform(0, 0.004))
            os.kill(pid, signal.SIGKILL)
            for line in iter(writers.stdout.readline, "dead\n"):
                acknowledged = int(line.split()[1])
            saved = project.revision
            assert saved - 1 in (acknowledged, acknowledged + 1)
            whole_edits = [f"x{n}" for n in range(saved) for _ in range(2)]
            assert [pair.b for pair in project.state.pairs.values()] == whole_edits


def test_ten_people_editing_at_once_lose_and_double_nothing(library):
    projects = [wine(library), wine(library)]

    def edit(person):
        project, author = library.open(projects[person % 2].id), f"person {person}"
        for row in range(1, 5):
            link = Link(str(person * 5 + row), str(100 + person * 5 + row), row % 2 == 0)
            for _ in range(2):
                project.commit(author, "pair", [link], uid=f"{person}-{row}")
            assert link.b in [pair.b for pair in project.snapshot().pairs]
        project.undo(author)

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(edit, range(10)))
    for side, project in enumerate(projects):
        with closing(Library(library.folder)) as restarted:
            stored = restarted.open(project.id).snapshot()
        expected = [person * 5 + row for person in range(side, 10, 2) for row in (1, 2, 3)]
        assert sorted(int(pair.a) for pair in stored.pairs) == expected
        assert stored.revision == 25
        np.testing.assert_array_equal(stored.labels, project.snapshot().labels)


def test_a_slow_opening_holds_up_no_other_project_and_no_save(library):
    slow, other = wine(library), wine(library)
    fitting, release = threading.Event(), threading.Event()

    def stall(share, words):
        fitting.set()
        release.wait(60)

    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(slow.prepare, stall)
        assert fitting.wait(60)
        for project in (slow, other):
            library.open(project.id).commit("ann", "pair", [Link("1", "2", False)])
        assert len(other.snapshot().pairs) == 1 and len(library.recent()) == 2
        assert not opening.done()
        release.set()


def test_only_the_latest_projects_stay_in_memory(library):
    models = [weakref.ref(wine(library).snapshot().model) for _ in range(KEPT_OPEN + 3)]
    gc.collect()
    assert [model() is not None for model in models] == [False] * 3 + [True] * KEPT_OPEN


def test_past_clusterings_are_freed_without_the_garbage_collector(library):
    """The server runs no collection between clicks, so a cycle would pile up a result a click."""
    project, past = wine(library), []
    gc.disable()
    try:
        for row in range(1, 9):
            project.commit("ann", "pair", [Link(str(row), str(row + 100), False)])
            snapshot = project.snapshot()
            assert snapshot.question and snapshot.without_pairs
            past += [weakref.ref(snapshot), weakref.ref(snapshot.model)]
        assert not any(each() for each in past[:-2])
    finally:
        gc.enable()


def test_gestures_answers_and_undos_at_once_leave_one_history(library):
    """Two people share a server and a third has a process of their own."""
    first = wine(library)
    projects = [first, first, Library(library.folder).open(first.id)]

    def work(person):
        project, rng = projects[person], random.Random(person)
        do = Commands(project, f"person {person}")
        for step in range(20):
            now = project.snapshot() if step % 2 else project.latest_snapshot()
            (a, b), cluster = rng.sample(range(178), 2), rng.choice(now.clusters)
            command, *given = rng.choice(
                [
                    (do.link, now.ids[a], now.ids[b], rng.random() < 0.5),
                    (do.link, now.ids[a], now.ids[b], False),
                    (do.move, [a, b], cluster),
                    (do.merge, cluster, now.clusters[0]),
                    (do.split, cluster),
                    (do.label, [a], f"name {step % 3}"),
                    (do.lock, cluster),
                    (do.undo,),
                ]
            )
            try:
                command(*given)
            except InputError as error:
                assert not isinstance(error, StorageError)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    seen = [each.snapshot() for each in (*projects, Library(library.folder).open(first.id))]
    assert len({(tuple(now.labels), str(now.names), str(now.pairs)) for now in seen}) == 1
    assert seen[0].revision > 10 and not seen[0].awaits_engine
