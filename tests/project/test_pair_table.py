"""The incremental bookkeeping of pairs, against a plain walk through all of them."""

import numpy as np
import pytest

from pairloom.constraints.contradictions import Ledger
from pairloom.data import load_example
from pairloom.project import Commands, Link, Project, log, pair_table
from pairloom.project.state import State


@pytest.fixture
def project(monkeypatch):
    monkeypatch.setattr(log, "BULK_CHANGES", 10)
    return Project.in_memory(*load_example("wine"), 3)


def random_links(ids, rng, count):
    return [
        Link(*rng.choice(ids, 2, replace=False), rng.random() < 0.4, rng.random() < 0.5, source)
        for source in rng.choice(["file", "review"], count).tolist()
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_gives_the_pairs_of_a_replay_from_the_start(project, seed):
    rng, ids, standing = np.random.default_rng(seed), [*project.ids[:40], "absent"], []
    for _ in range(40):
        if standing and rng.random() < 0.3:
            assert project.undo("me").seq == standing.pop().seq
        else:
            if (stored := list(project.state.pairs)) and rng.random() < 0.3:
                Commands(project, "me").remove([stored[rng.integers(len(stored))]])
            else:
                project.commit("me", "import", random_links(ids, rng, rng.choice([1, 1, 15])))
            standing.append(project.next_undo("me"))
        now, ledger = project.clustering(), Ledger()
        replayed = list(State(3).after(standing).pairs.values())
        assert list(now.state.pairs.values()) == replayed
        matched = [pair[:-2] for pair in replayed if "absent" not in pair[:2]]
        refused = [pair for pair in matched if ledger.add(*pair[:3])]
        assert [each.pair[:-2] for each in now.conflicts] == refused
        assert [pair[:-2] for pair in now.pairs] == [p for p in matched if p not in refused]
        assert len(now.unmatched) == len(replayed) - len(matched)
        table = now.pair_table
        assert now.ids.to_numpy()[table.ends].tolist() == [[p.a, p.b] for p in now.pairs]
        assert table.made_by("review").tolist() == [p.source == "review" for p in now.pairs]


def test_a_click_and_its_undo_look_up_none_of_the_imported_pairs(project, monkeypatch):
    ids, do, looked_up = project.ids, Commands(project, "me"), []
    project.commit("me", "import", [Link(ids[row], ids[row + 1], True) for row in range(50)])
    project.prepare()
    rows_of = pair_table.rows_of
    monkeypatch.setattr(
        pair_table, "rows_of", lambda ids, some: looked_up.extend(some) or rows_of(ids, some)
    )
    do.link(ids[0], ids[170], False)
    assert len(project.prepare().pairs) == 51
    do.undo()
    do.remove([(ids[0], ids[1], True)])
    assert len(project.prepare().pairs) == 49
    assert looked_up == [ids[0], ids[170]]
