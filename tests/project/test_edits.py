import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.data import Dataset
from pairloom.project import Library, Link, Setting, Unlink, gestures
from pairloom.project.numbering import agreement, match_numbers
from samples import SCHEMA, blobs_project, blobs_table


def look(project):
    now = project.snapshot()
    return now.labels.tolist(), now.names, now.pairs, now.conflicts, now.question


def random_edit(now, rng):
    a, b = now.ids[rng.choice(len(now.ids), 2, replace=False)]
    cluster = int(rng.choice(now.clusters))
    choices = [
        lambda: gestures.link(now.state, "Ann", a, b, True),
        lambda: gestures.link(now.state, "Ann", a, b, False, "question"),
        lambda: gestures.name(now, cluster, f"name {a} {b}"),
        lambda: gestures.set_aside(now, rng.choice(len(now.ids), 3, replace=False)),
        lambda: gestures.move(now, "Ann", int(now.rows_of([a])[0]), cluster),
        lambda: [Setting("n_clusters", int(rng.integers(2, 7)))],
    ]
    return choices[rng.integers(len(choices))]() or [Link(a, b, False)]


@pytest.mark.parametrize("seed", range(3))
def test_undo_redo_and_reopening_are_exact(library, project, seed):
    rng, seen = np.random.default_rng(seed), [look(project)]
    for _ in range(8):
        project.commit("Ann", "edit", random_edit(project.snapshot(), rng))
        seen.append(look(project))
        now = project.snapshot()
        for pair in now.pairs:
            a, b = now.labels[[pair.row_a, pair.row_b]]
            assert min(a, b) < 0 or (a == b) == pair.same
    for earlier in seen[-2::-1]:
        project.undo("Ann")
        assert look(project) == earlier
    assert project.undo("Ann") is None
    for later in seen[1:]:
        project.redo("Ann")
        assert look(project) == later
    project.undo("Ann")
    assert look(Library(library.folder).open(project.id)) == seen[-2]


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
        project.commit(author, "pair", gestures.link(project.state, author, "r1", "r0", same))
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
        project.commit(
            "A", "answer", gestures.link(project.state, "A", "r0", "r1", True, "question")
        )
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


def test_clusters_keep_their_numbers_and_new_ones_fill_gaps():
    earlier = np.array([4, 4, 4, 0, 0, 2])
    assert match_numbers(np.array([0, 0, 3, 1, 1, 2]), earlier).tolist() == [4, 0, 2, 1]
