"""Two people give random commands through `pairloom.open`, and every promise is checked."""

from collections import Counter
from contextlib import closing

import numpy as np

import pairloom
from pairloom.errors import InputError
from pairloom.project.asking import next_question
from pairloom.project.changes import Mark
from pairloom.project.reviewing import Corrections

GESTURES = ("name", "lock", "unlock", "split", "merge", "move", "group", "apart", "aside", "back")
TEACHING = ("answer", "link", "label", "count", "recluster", "review", "none_of")
ALL = (*GESTURES, *TEACHING, "answer", "resort", "correct", "append", "reopen")
ALL += ("undo", "undo", "undo", "redo")


class Seen:
    def __init__(self, project):
        rows, self.clusters = project.rows(), project.clusters()
        self.at, self.name_at = rows["cluster"].fillna(0).astype(int), rows["cluster_name"]
        self.pairs = project.pairs().drop(columns=["row_a", "row_b"])
        self.names = {n: name for n, name in self.clusters["name"].items() if name}
        self.locked = set(self.clusters.index[self.clusters["locked"]])

    def __eq__(self, other):
        tables = ("at", "clusters", "pairs")
        return all(getattr(self, each).equals(getattr(other, each)) for each in tables)

    def members(self, cluster):
        return set(self.at.index[self.at == cluster])

    def moved(self, later):
        both = self.at.index.intersection(later.at.index)
        return set(both[self.at[both] != later.at[both]])

    def asserted(self):
        ends = zip(self.pairs["id_a"], self.pairs["id_b"], self.pairs["type"], strict=True)
        return {(frozenset((a, b)), kind) for a, b, kind in ends}


class Walk:
    """`table` has the columns `id` and `truth`; `corrected` is a compared one."""

    def __init__(self, table, corrected, seed, **options):
        self.rng, self.corrected = np.random.default_rng(seed), corrected
        table = table.sample(frac=1, random_state=seed, ignore_index=True)
        self.truth, self.spare = table.set_index("id")["truth"], table[: len(table) // 10]
        first = pairloom.open(table[len(self.spare) :].reset_index(drop=True), id="id", **options)
        self.path = first.path
        first.close()
        self.people = [pairloom.open(self.path, author=name) for name in ("Ann", "Bo")]
        self.now, self.done = Seen(self.people[0]), Counter()
        self.homes, self.labelled = {}, {}
        """The rows of each named, split or merged cluster then; and each labelled row's name."""

    def run(self, steps):
        with closing(self):
            for step in range(steps):
                self.step(str(self.rng.choice(ALL)), step)
        return self.done

    def close(self):
        for project in self.people:
            project.close()

    def step(self, kind, step):
        before, who = self.now, self.rng.integers(2)
        project = self.people[who]
        self.fresh_name = f"name {step}"
        try:
            check = getattr(self, kind)(project, before)
        except InputError as error:
            assert Seen(project) == before, f"{kind} was refused, but changed something: {error}"
            self.done["refused"] += 1
            return
        self.now = after = Seen(self.people[who])
        self.done[kind] += 1
        check(after)
        assert Seen(self.people[1 - who]) == after
        self.check_always(after)
        if kind in GESTURES:
            assert all(after.names[n] == before.names[n] for n in self.bystanders(before, after))
            # What a person does to a cluster by hand may change it at will.
            for row in before.moved(after):
                self.labelled.pop(row, None)
                if kind not in ("split", "merge"):
                    self.homes.pop(before.at[row], None)
                    self.homes.pop(after.at[row], None)
        if kind not in ("undo", "redo", "reopen") and self.rng.random() < 0.25:
            project.undo()
            assert Seen(project) == before, f"undoing {kind}"
            project.redo()
            assert Seen(project) == after, f"redoing {kind}"

    def bystanders(self, before, after):
        return [n for n in before.names if n not in self.subjects and n in after.clusters.index]

    def check_always(self, now):
        a, b = (now.at.reindex(now.pairs[end]).fillna(0).to_numpy() for end in ("id_a", "id_b"))
        holds = (a == b) == (now.pairs["type"] == "must_link").to_numpy()
        assert holds[(a > 0) & (b > 0)].all()
        assert len(set(now.names.values())) == len(now.names)

    def check_work_stays(self, before, after, direct=()):
        """After the engine's turn. `direct` rows were linked or labelled in this step."""
        paired = {row for ends, _ in self.stored(after) for row in ends} if direct else set()
        for cluster in before.locked:
            assert before.members(cluster) ^ after.members(cluster) <= {*direct, *paired}
        for cluster, rows in list(self.homes.items()):
            if rows & set(direct):
                del self.homes[cluster]
                continue
            members, spoken_for = after.members(cluster), {*self.labelled, *paired}
            staying = members & rows
            assert 2 * len(staying | rows & spoken_for) > len(rows), f"{cluster} lost its rows"
            guests = members - rows - spoken_for - set(self.spare_ids)
            assert len(guests) <= len(members - guests), f"{cluster} drifted"
        for cluster, name in before.names.items():
            if not before.members(cluster) <= set(direct):
                assert after.names[cluster] == name
        for row, cluster in self.labelled.items():
            assert after.at[row] == cluster

    @property
    def spare_ids(self):
        return self.truth.index[: len(self.truth) // 10]

    def stored(self, now):
        given = now.pairs[~now.pairs["source"].isin(["sign-off", "label"])]
        return [((a, b), kind) for a, b, kind in given[["id_a", "id_b", "type"]].to_numpy()]

    def some(self, now, most=6):
        return list(self.rng.choice(now.at.index, self.rng.integers(1, most + 1), replace=False))

    def cluster(self, now, count=1):
        count = min(count, len(now.clusters))
        self.subjects = [int(n) for n in self.rng.choice(now.clusters.index, count, replace=False)]
        return self.subjects[0]

    def name(self, project, before):
        project.name(cluster := self.cluster(before), self.fresh_name)

        def check(after):
            assert not before.moved(after) and after.names[cluster] == self.fresh_name
            self.homes[cluster] = after.members(cluster)

        return check

    def lock(self, project, before):
        project.lock(cluster := self.cluster(before))

        def check(after):
            assert not before.moved(after) and after.locked == before.locked | {cluster}
            if cluster not in before.locked:
                self.homes[cluster] = after.members(cluster)

        return check

    def unlock(self, project, before):
        self.subjects = []
        project.unlock(cluster := min(before.locked, default=before.clusters.index[0]))

        def check(after):
            assert not before.moved(after) and after.locked == before.locked - {cluster}

        return check

    def split(self, project, before):
        new = project.split(cluster := self.cluster(before))

        def check(after):
            assert set(after.clusters.index) == {*before.clusters.index, new}
            assert before.moved(after) == after.members(new) < before.members(cluster)
            assert after.asserted() == before.asserted() and after.names == before.names
            self.homes |= {each: after.members(each) for each in (cluster, new)}

        return check

    def merge(self, project, before):
        first, second = self.cluster(before, 2), self.subjects[-1]
        waiting = {frozenset(each.pair[:2]) for each in project._project.snapshot().conflicts}
        project.merge(first, second)

        def check(after):
            [gone] = set(before.clusters.index) - set(after.clusters.index)
            [kept] = {first, second} - {gone}
            assert before.moved(after) == before.members(gone) < after.members(kept)
            assert {ends for ends, _ in after.asserted() - before.asserted()} <= waiting
            self.homes.pop(gone, None)
            self.homes[kept] = after.members(kept)

        return check

    def move(self, project, before):
        project.move(ids := self.some(before), cluster := self.cluster(before))

        def check(after):
            assert before.moved(after) <= set(ids) <= after.members(cluster)

        return check

    def group(self, project, before):
        self.subjects = []
        project.group(ids := self.some(before))

        def check(after):
            assert before.moved(after) <= set(ids) <= after.members(after.at[ids[0]])
            assert after.at[ids[0]]

        return check

    def apart(self, project, before):
        self.subjects, ids = [], self.some(before)
        project.keep_apart(ids[::2], ids[1::2])

        def check(after):
            [one], [other] = set(after.at[ids[::2]]), set(after.at[ids[1::2]])
            assert before.moved(after) <= set(ids) and one != other and one and other

        return check

    def aside(self, project, before):
        whole = before.members(self.cluster(before))
        project.set_aside(ids := sorted(whole) if self.rng.random() < 0.2 else self.some(before))

        def check(after):
            assert before.moved(after) <= set(ids) <= after.members(0)

        return check

    def back(self, project, before):
        self.subjects = []
        project.put_back(ids := sorted(before.at.index[before.name_at == "Set aside"]))

        def check(after):
            assert before.moved(after) <= set(ids) and "Set aside" not in set(after.name_at)

        return check

    def answer(self, project, before):
        if (question := project.question()) is None:
            raise InputError("Nothing to ask.")
        a, b = question
        assert not {before.at[a], before.at[b]} & {0, *before.locked}
        project.link(a, b, self.truth[a] == self.truth[b])

        def check(after):
            self.check_work_stays(before, after, question)
            assert all(before.members(n) == after.members(n) for n in before.locked)

        return check

    def link(self, project, before):
        a, b = self.rng.choice(before.at.index, 2, replace=False)
        project.link(a, b, same := bool(self.rng.integers(2)))

        def check(after):
            assert (frozenset((a, b)), "must_link" if same else "cannot_link") in after.asserted()
            self.check_work_stays(before, after, (a, b))

        return check

    def label(self, project, before):
        name = str(self.rng.choice([self.fresh_name, *list(before.names.values())[:2]]))
        project.label(ids := self.some(before, 3), name)

        def check(after):
            assert set(after.name_at[ids]) == {name}
            self.labelled |= after.at[ids].to_dict()
            self.check_work_stays(before, after, ids)

        return check

    def review(self, project, before):
        members = sorted(before.members(cluster := self.cluster(before)))
        strangers = members[: self.rng.integers(3)]
        rows = project._project.snapshot().rows_of(strangers).tolist()
        project._commands.review(cluster - 1, Corrections(rows), self.fresh_name, True)

        def check(after):
            assert after.members(cluster) == {*members} - {*strangers}
            assert after.names[cluster] == self.fresh_name and cluster in after.locked
            assert all(before.members(n) == after.members(n) for n in before.locked - {cluster})
            self.labelled = {row: n for row, n in self.labelled.items() if row not in strangers}
            self.homes = {
                n: rows for n, rows in self.homes.items() if n not in {*after.at[strangers]}
            }
            self.homes[cluster] = after.members(cluster)

        return check

    def none_of(self, project, before):
        now = project._project.snapshot()
        if (question := next_question(now, "name")) is None:
            raise InputError("Nothing to ask.")
        project._commands.none_of(question.row, question.choices)
        row = now.ids[question.row]

        def check(after):
            assert after.at[row] - 1 not in question.choices
            assert all(before.members(n) == after.members(n) for n in before.locked)
            self.check_work_stays(before, after, [row])

        return check

    def count(self, project, before):
        step = int(self.rng.choice([-2, -1, 1, 2, 0]))
        project.set_clusters(len(before.clusters) + step if step else "auto")
        return lambda after: self.check_work_stays(before, after)

    def recluster(self, project, before):
        project.recluster()
        return lambda after: self.check_work_stays(before, after)

    def table(self, project):
        return project._project.dataset.table.copy()

    def resort(self, project, before):
        project.replace(self.table(project).sample(frac=1, random_state=0, ignore_index=True))

        def check(after):
            assert not before.moved(after) and after.clusters.equals(before.clusters)

        return check

    def correct(self, project, before):
        table = self.table(project)
        rows, like = self.rng.choice(len(table), (2, 3), replace=False)
        table.loc[rows, self.corrected] = table.loc[like, self.corrected].to_numpy()
        project.replace(table)

        def check(after):
            assert before.moved(after) <= set(table["id"][rows]) and after.names == before.names
            assert all(before.members(n) == after.members(n) for n in before.locked)

        return check

    def append(self, project, before):
        more = self.spare[~self.spare["id"].isin(before.at.index)][:5].reset_index(drop=True)
        project.append(more)

        def check(after):
            assert not before.moved(after) and after.names == before.names
            assert list(project.new_rows().index) == list(more["id"])
            assert not set(after.at[more["id"]]) & before.locked
            assert "Set aside" not in set(after.name_at[more["id"]])

        return check

    def undo(self, project, before):
        return self.toggle(project.undo, project._project.next_undo(project.author), before)

    def redo(self, project, before):
        return self.toggle(project.redo, project._project.next_redo(project.author), before)

    def toggle(self, step, edit, before):
        """Whatever the other person has done since, their standing locks and names hold."""
        author, log = edit and edit.author, self.people[0]._project._journal.synced()
        theirs = {}
        for later in (each for each in log.standing() if edit and each.seq > edit.seq):
            marks = [change for change in later.changes if isinstance(change, Mark)]
            theirs |= {mark.cluster + 1: later.kind for mark in marks if later.author != author}
        step()
        self.homes, self.labelled = {}, {}

        def check(after):
            for cluster, kind in theirs.items() if edit.kind != "data" else ():
                if kind == "name" and cluster in before.names and edit.kind != "merge":
                    assert after.names[cluster] == before.names[cluster]
                if kind == "lock" and cluster in before.locked & after.locked:
                    assert after.members(cluster) == before.members(cluster)

        return check

    def reopen(self, project, before):
        self.close()
        self.people = [pairloom.open(self.path, author=name) for name in ("Ann", "Bo")]

        def check(after):
            assert after == before

        return check
