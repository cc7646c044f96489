from contextlib import closing
from dataclasses import replace

import numpy as np

from pairloom.data import load_example
from pairloom.encode.study import Plan
from pairloom.project import Library, Link, Project
from pairloom.ui.encoder import work


def test_a_result_outlives_a_restart_and_its_codes_last_as_long_as_its_data(tmp_path):
    dataset, schema = load_example("wine")
    with closing(Library(tmp_path)) as library:
        project = library.create(dataset, schema, 3)
        work.start(
            project,
            library.cache,
            Plan("general", {"n_clusters": 3, "n_runs": 4, "n_components": 2}),
        )
        assert work.work_on(project).filed.wait(120)
        summary, study = work.latest(project, library.cache)

    with closing(Library(tmp_path)) as library:
        project = library.open(project.id)
        stored, loaded = work.latest(project, library.cache)
        assert stored == summary
        np.testing.assert_array_equal(loaded.runs, study.runs)
        project.replace_data(replace(dataset, table=dataset.table[:99]), schema)
        assert work.latest(project, library.cache) == (summary, None)


def test_pairs_that_the_app_picked_are_not_evidence():
    project = Project.in_memory(*load_example("wine"), 3)
    links = [Link("1", "2", True, source="question"), Link("3", "4", True, source="merge")]
    project.commit("", "import", links)
    assert work.own_judgements(project.snapshot()).pairs.tolist() == [[0, 1]]
