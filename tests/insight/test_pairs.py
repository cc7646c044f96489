import itertools

import numpy as np
import pytest

from pairloom.constraints import PairSet
from pairloom.errors import InputError
from pairloom.insight.pair_listing import as_pairs, implied_by_others, pair_table, search_pairs
from pairloom.project import Commands, Link


@pytest.mark.parametrize("seed", range(10))
def test_implied_pairs_can_all_go_and_no_other_can(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(3, size=10)
    every = np.array(list(itertools.combinations(range(10), 2)))
    given = rng.permuted(rng.permutation(every)[: 1 + 3 * seed], axis=1)
    same = classes[given[:, 0]] == classes[given[:, 1]]

    def knowledge(kept):
        return (
            PairSet.from_pairs(10, given[kept & same], given[kept & ~same]).implied(every).tolist()
        )

    needed = ~implied_by_others(given, same)
    assert knowledge(needed) == knowledge(np.ones(len(given), bool))
    for dropped in np.flatnonzero(needed):
        assert knowledge(needed & (np.arange(len(given)) != dropped)) != knowledge(needed)


def test_the_table_holds_every_stored_pair_in_order(birds):
    assert pair_table(birds.snapshot()).empty
    links = [("b0", "gone", True), ("b0", "b1", True), ("b1", "b2", True), ("b0", "b2", False)]
    birds.commit("ann", "import", [Link(*each) for each in [*links, ("b2", "b0", True)]])
    table = pair_table(birds.snapshot())
    assert [pair[:3] for pair in as_pairs(table)][:4] == links
    flagged = {flag: table.index[table[flag]].tolist() for flag in table.columns[-4:]}
    assert flagged == {"unmatched": [0], "contradicts": [3], "implied": [4], "slip": []}


def test_search_reads_ids_rows_authors_and_notes(birds):
    birds.commit("ann", "link", [Link("b10", "b11", True, note="Same nest (2)")])
    birds.commit("bob", "link", [Link("b1", "b70", False)])
    table = pair_table(birds.snapshot())
    for query, found in {"b1": [1, 0], "NEST (": [0], "Bob": [1], "lake": [1], "?": []}.items():
        assert search_pairs(birds, table, query).index.tolist() == found


def test_a_note_does_not_confirm_and_a_flip_keeps_the_note(birds):
    birds.commit("ann", "answer", [Link("b0", "b1", True, confirmed=False)])
    (shown,) = birds.snapshot().pairs
    Commands(birds, "bob").annotate(*shown[:3], " blurred ")
    assert birds.snapshot().pairs == [shown._replace(note="blurred")]
    Commands(birds, "bob").flip(*shown[:3])
    (flipped,) = birds.snapshot().pairs
    assert (flipped.same, flipped.author, flipped.note) == (False, "bob", "blurred")
    assert not birds.snapshot().conflicts


def test_an_edit_from_an_outdated_page_changes_nothing(birds):
    birds.commit("ann", "answer", [Link("b0", "b1", True, confirmed=False)])
    (shown,) = birds.snapshot().pairs
    Commands(birds, "bob").flip(*shown[:3])
    for edit in (Commands.flip, Commands.confirm):
        with pytest.raises(InputError, match="flipped or deleted"):
            edit(Commands(birds, "ann"), *shown[:3])
    Commands(birds, "ann").remove([shown[:3]])
    assert [pair.same for pair in birds.snapshot().pairs] == [False]


def test_only_an_unconfirmed_distrusted_pair_is_a_possible_slip(birds):
    links = [("b61", "b0", False), ("b1", "b62", True), ("b2", "b3", False)]
    birds.commit("ann", "import", [Link(a, b, True, confirmed) for a, b, confirmed in links])
    snapshot = birds.snapshot()
    snapshot.model.trust_ = {(0, 61): 0.1, (1, 62): 0.1, (2, 3): 0.9}
    assert pair_table(snapshot)["slip"].tolist() == [True, False, False]
