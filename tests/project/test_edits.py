import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.data import Dataset
from pairloom.project import Commands, Link, Unlink
from pairloom.project.overlap import agreement
from samples import SCHEMA, blobs_project, blobs_table


def test_the_order_of_pairs_does_not_change_the_partition(library):
    links = [Link("r0", "r45", True), Link("r81", "r90", False), Link("r3", "r130", False)]
    results = []
    for order in itertools.islice(itertools.permutations(links), 0, 6, 2):
        project = blobs_project(library)
        for link in order:
            project.commit("Ann", "pair", [link])
            project.snapshot()
        results.append(project.snapshot().labels)
    assert all(adjusted_rand_score(results[0], other) == 1 for other in results[1:])


def test_undo_takes_back_only_your_own(project):
    project.commit("Ann", "pair", [Link("r0", "r1", True)])
    project.commit("Bo", "pair", [Link("r2", "r3", True)])
    project.undo("Ann")
    assert [(pair.a, pair.author) for pair in project.snapshot().pairs] == [("r2", "Bo")]
    assert project.undo("Ann") is None


def test_a_new_edit_ends_redo(project):
    project.commit("Ann", "pair", [Link("r0", "r1", True)])
    project.undo("Ann")
    project.commit("Ann", "pair", [Link("r2", "r3", True)])
    assert project.redo("Ann") is None


def test_a_disagreement_is_kept_but_a_change_of_mind_replaces(project):
    for author, same in [("Ann", False), ("Ann", True), ("Bo", False)]:
        Commands(project, author).link("r1", "r0", same)
    now = project.snapshot()
    assert [(pair.author, pair.same) for pair in now.pairs] == [("Ann", True)]
    [conflict] = now.conflicts
    assert conflict.is_disagreement
    assert conflict.pair.author == "Bo"


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_contradiction_waits_with_its_chain_until_a_link_is_dropped(project, order):
    links = [Link("r0", "r1", True), Link("r1", "r2", True), Link("r0", "r2", False)]
    project.commit("Ann", "import", [links[place] for place in order])
    [conflict] = project.snapshot().conflicts
    assert conflict.chain in (("r0", "r1", "r2"), ("r2", "r1", "r0"))
    assert [link.same for link in conflict.links] == [True, True, False]
    project.commit("Ann", "remove", [Unlink(links[order[0]].a, links[order[0]].b)])
    assert (len(project.snapshot().pairs), project.snapshot().conflicts) == (2, [])


def test_an_answer_is_confirmed_only_when_given_twice(project):
    confirmed = []
    for _ in range(2):
        Commands(project, "A").answer("r0", "r1", True)
        confirmed += [pair.confirmed for pair in project.snapshot().pairs]
    assert confirmed == [False, True]


def test_a_row_of_gaps_is_not_asked_about(library):
    table = blobs_table()
    table.loc[3, ["x", "y"]] = "NA"  # filled in, it lies midway between all the blobs
    now = library.create(Dataset("t", table), SCHEMA, 4).snapshot()
    assert [now.source.is_legible(row) for row in (2, 3)] == [True, False]
    assert 3 not in now.question


def test_threads_and_resends_save_each_edit_once(project):
    def click(number):
        link = Link(f"r{number}", f"r{number + 80}", False)
        project.commit(f"visitor {number}", "pair", [link], uid=str(number))
        return project.snapshot()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(click, [*range(12)] * 2))
    assert len(project.snapshot().pairs) == project.revision == 12


def test_history_records_what_was_foreseen_and_what_moved(project):
    for b in ("r1", "r50"):
        before = project.snapshot().labels
        project.commit("Ann", "pair", [Link("r0", b, True)])
    first, second = project.history()
    assert (first.predicted, first.moved, first.agreement) == (True, 0, 1.0)
    assert second.predicted is False
    assert second.moved == (before != project.snapshot().labels).sum() > 0


@pytest.mark.parametrize("seed", range(5))
def test_agreement_is_the_adjusted_rand_index_of_the_labelled_rows(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(-1, 4, 200)
    labels = np.where(rng.random(200) < 0.3, rng.integers(-1, 6, 200), truth)
    both = (truth >= 0) & (labels >= 0)
    assert agreement(labels, truth) == pytest.approx(adjusted_rand_score(truth[both], labels[both]))
