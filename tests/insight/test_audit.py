from dataclasses import replace

from pairloom.data import Role
from pairloom.insight import audit
from pairloom.project import Link, Project, Setting


def truth(pair):
    first, second = (int(row_id[1:]) // 30 for row_id in pair)
    return first == second


def run(project, author="ann", reply=truth, count=None, seed=0):
    audit.start_audit(project, author, seed)
    started = audit.open_audit(project, author)
    for position, pair in enumerate(started.questions[:count]):
        audit.answer(project, started.id, position, reply(pair))
    return started


def test_answers_measure_the_clusters_without_changing_them(birds):
    birds.commit("ann", "setting", [Setting("n_clusters", 2)])
    revision = birds.revision
    run(birds)
    verdict = audit.latest_verdict(birds)
    assert (birds.revision, verdict.stale, verdict.overall.total) == (revision, False, 40)
    assert (verdict.apart.right, verdict.together.total) == (20, 20)
    assert verdict.together.wrong > 0


def test_keeping_the_answers_cannot_flatter_the_figure_and_undo_revives_it(birds):
    birds.commit("ann", "setting", [Setting("n_clusters", 2)])
    asked = run(birds)
    before = audit.latest_verdict(birds)
    assert audit.unkept_answers(birds, "bob") == []
    birds.commit("ann", "audit", audit.unkept_answers(birds, "ann"))
    assert len(birds.snapshot().pairs) == len(asked.questions)
    assert audit.unkept_answers(birds, "ann") == []
    assert audit.latest_verdict(birds) == replace(before, stale=True)
    assert audit.latest_verdict(birds).sentence.startswith("An earlier version")
    birds.undo("ann")
    assert audit.latest_verdict(birds) == before
    assert len(audit.unkept_answers(birds, "ann")) == len(asked.questions)


def test_no_figure_shows_until_the_end_and_a_double_click_answers_once(birds):
    started = run(birds, count=3)
    audit.answer(birds, started.id, 2, None)
    audit.start_audit(birds, "ann")
    assert audit.open_audit(birds, "ann").answers == [truth(p) for p in started.questions[:3]]
    assert audit.latest_verdict(birds) is None
    audit.take_back(birds, started.id, 2)
    audit.stop_audit(birds, started.id)
    assert audit.latest_verdict(birds).overall.total == 2
    assert len(audit.unkept_answers(birds, "ann")) == 2


def test_audits_of_the_same_clusters_add_up_and_draw_afresh(birds):
    first, second = run(birds, seed=None), run(birds, "bob", seed=None)
    assert first.questions != second.questions
    assert audit.latest_verdict(birds).overall.right == 80


def test_not_sure_gives_neither_a_figure_nor_a_pair(birds):
    run(birds, reply=lambda pair: None)
    assert "no estimate" in audit.latest_verdict(birds).sentence
    assert audit.unkept_answers(birds, "ann") == []


def test_a_pair_drawn_twice_is_asked_once(birds):
    few = replace(birds.dataset, table=birds.dataset.table.iloc[[0, 1, 60, 61]])
    project = Project.in_memory(few, birds.schema, 2)
    assert len(run(project).questions) <= 6
    assert audit.latest_verdict(project).overall.right == 40


def test_a_later_opposite_pair_is_not_contradicted(birds):
    a, b = run(birds).questions[0]
    birds.commit("ann", "link", [Link(a, b, not truth((a, b)))])
    assert {a, b} not in [{link.a, link.b} for link in audit.unkept_answers(birds, "ann")]


def test_new_data_ends_an_audit_and_new_ids_do_not_misfile_its_answers(birds):
    questions = run(birds, count=5).questions
    gone = questions[5][0]
    table = birds.dataset.table
    shorter = replace(birds.dataset, table=table[table["ring"] != gone].reset_index(drop=True))
    birds.replace_data(shorter, birds.schema)
    assert audit.open_audit(birds, "ann") is None
    assert audit.latest_verdict(birds).stale
    rings = shorter.table["ring"]
    tagged = replace(shorter, table=shorter.table.assign(tag=rings[::-1].to_numpy()))
    roles = birds.schema.roles | {"ring": Role.DISPLAY, "tag": Role.ID}
    birds.replace_data(tagged, replace(birds.schema, roles=roles), follow="content")
    ring = dict(zip(birds.ids, rings, strict=True))
    assert ring["b89"] == rings[0]
    kept = {(ring[k.a], ring[k.b]): k.same for k in audit.unkept_answers(birds, "ann")}
    assert len(kept) >= 4
    assert kept == {tuple(pair): truth(pair) for pair in questions[:5] if gone not in pair}
