import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.data import EXAMPLES, load_example
from pairloom.data.tiles import tiles
from pairloom.project import Project
from pairloom.project.simulation import Simulation


@pytest.mark.parametrize("name", ["shapes", "borders"])
def test_the_first_map_goes_by_colour_and_a_demos_answers_teach_the_goal(name):
    (traits, pixels), (dataset, schema) = tiles(), load_example(name)
    np.testing.assert_array_equal(dataset.vectors, pixels)
    assert list(dataset.table) == [EXAMPLES[name].goal]
    project = Project.in_memory(dataset, schema, EXAMPLES[name].n_clusters)
    assert adjusted_rand_score(traits["colour"], project.snapshot().labels) > 0.95
    simulation = Simulation(project.snapshot())
    for _ in range(30):
        simulation.step()
    assert simulation.scores[0] < 0.05
    assert simulation.scores[-1] > 0.9


def test_the_demo_ends_with_the_answer_that_makes_the_match_perfect():
    simulation = Simulation(Project.in_memory(*load_example("shapes"), 3).snapshot())
    while not simulation.finished and simulation.n_answers < 30:
        simulation.step()
    assert max(simulation.scores[:-1]) < simulation.scores[-1] == 1
