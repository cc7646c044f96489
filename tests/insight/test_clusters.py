import numpy as np
import pandas as pd

from pairloom.data import Dataset, Role, Schema
from pairloom.insight.clusters import describe_clusters
from pairloom.project import Commands, Project, Setting


def profile_of(project, row):
    cluster = project.snapshot().labels[row]
    return next(each for each in describe_clusters(project) if each.cluster == cluster)


def test_a_profile_speaks_in_the_tables_own_units(birds):
    swans, snapshot = profile_of(birds, 89), birds.snapshot()
    mass = birds.dataset.table["mass (g)"].astype(float)
    assert (swans.size, swans.known_label) == (30, ("swan", 1))
    assert {trait.sentence for trait in swans.traits if trait.column != "wing"} == {
        f"higher mass (g): {mass[60:].median():,.0f} ({mass[:60].median():g} elsewhere)",
        "home is lake in 100% (0% elsewhere)",
    }
    assert set(swans.typical).isdisjoint(swans.borderline)
    assert min(swans.typical + swans.borderline) >= 60
    assert snapshot.confidence[swans.borderline[0]] == snapshot.confidence[60:].min()
    assert swans.closest == snapshot.labels[[30, 0]].tolist()


def test_profiles_follow_names_and_rows_set_aside(birds):
    before = profile_of(birds, 0)
    Commands(birds, "ann").name(before.cluster, "Small")
    assert (before.name, profile_of(birds, 0).name) == (f"Cluster {before.cluster + 1}", "Small")
    Commands(birds, "ann").set_aside(np.arange(5, 10))
    assert [each.size for each in describe_clusters(birds)] == [30, 30, 25]


def test_texts_are_told_apart_by_keywords_and_repeats_are_shown_once():
    texts = ["lost card", "card lost today", "refund late", "late refund again"] * 10
    table = pd.DataFrame({"message": texts})
    project = Project.in_memory(Dataset("texts", table), Schema({"message": Role.TEXT}), 2)
    Commands(project, "ann").group(np.arange(40)[::4])
    profile = profile_of(project, 0)
    assert profile.summary.startswith("card, lost")
    assert len(profile.typical) == len({texts[row] for row in profile.typical})


def test_clusters_of_one_row_have_profiles():
    table = pd.DataFrame({"x": ["1", "5", "9"]})
    project = Project.in_memory(Dataset("tiny", table), Schema({"x": Role.NUMBER}), 3)
    assert sorted(each.typical for each in describe_clusters(project)) == [[0], [1], [2]]


def test_a_mixed_cluster_shows_both_of_its_kinds(birds):
    birds.commit("ann", "count", [Setting("n_clusters", 2)])
    mixed = describe_clusters(birds)[0]
    assert mixed.size == 60
    assert len({row // 30 for row in mixed.typical[:2]}) == 2


def test_a_locked_clusters_borderline_rows_are_those_at_its_edge():
    x = np.concatenate([np.linspace(0, 3, 30), np.linspace(13, 10, 30)])
    table = pd.DataFrame({"x": x, "y": np.tile([0, 0.1], 30) + x}).astype(str)
    project = Project.in_memory(Dataset("line", table), Schema(dict.fromkeys("xy", Role.NUMBER)), 2)
    for row, other in [(29, 59), (59, 29)]:
        Commands(project, "ann").lock(profile_of(project, row).cluster)
        locked = profile_of(project, row)
        assert set(locked.borderline[:3]) == {row, row - 1, row - 2}
        assert set(locked.rivals) == {project.snapshot().labels[other]}
