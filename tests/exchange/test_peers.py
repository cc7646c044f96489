"""Our files in the hands of the real packages that read them."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from pairloom.constraints import ContradictionError, PairSet

# Importing that package makes NumPy raise on every warning, so it gets a process of its own.
COP_KMEANS = """
import json, sys, zipfile
import numpy as np
from active_semi_clustering import PCKMeans, COPKMeans
from active_semi_clustering.semi_supervised.pairwise_constraints import constraints

bundle = zipfile.ZipFile(sys.argv[1])
pairs = json.load(bundle.open("pairs.json"))
X = np.loadtxt(bundle.open("features.csv"), delimiter=",", skiprows=1)
np.random.seed(0)
COPKMeans(3).fit(X, ml=pairs["ml"], cl=pairs["cl"])
model = PCKMeans(3, w=100)
model.fit(X, ml=pairs["ml"], cl=pairs["cl"])
chain = json.load(open(sys.argv[2]))
groups = constraints.preprocess_constraints(chain["ml"], chain["cl"], 1200)[2]
print(json.dumps([model.labels_.tolist(), [sorted(group) for group in groups]]))
"""


def require(package):
    if not find_spec(package) and not os.environ.get("CI"):
        pytest.skip(f"{package} is not installed; see docs/development.md")


@pytest.fixture
def binary():
    require("cognitivefactory")
    from cognitivefactory.interactive_clustering.constraints import binary

    return binary


def test_active_semi_supervised_clustering(blobs, project_of, exported):
    require("active_semi_clustering")
    pairs = [(0, 3, True), (1, 4, True), (2, 5, True), (0, 1, False), (1, 2, False), (0, 2, False)]
    [bundle] = exported(project_of(blobs, [*pairs, (0, 7, True)]), "json", bundle=True)
    line = pd.DataFrame({"x": range(1200), "y": 0})
    [chain] = exported(project_of(line, [(row, row + 1, True) for row in range(1100)]), "json")

    run = subprocess.run([sys.executable, "-c", COP_KMEANS, bundle, chain], capture_output=True)

    assert run.returncode == 0, run.stderr.decode()
    labels, groups = json.loads(run.stdout)
    assert all((labels[a] == labels[b]) == same for a, b, same in [*pairs, (0, 7, True)])
    assert groups == [list(range(1101))]


def test_cognitivefactory_reads_ours_and_we_read_its(
    binary, blobs, project_of, exported, import_into, tmp_path
):
    project = project_of(blobs, [(0, 9, True), (9, 15, True), (8, 15, False)])
    manager = binary.load_constraints_manager_from_json(*exported(project, "cognitivefactory"))
    assert manager.get_list_of_managed_data_IDs() == blobs.id.tolist()
    assert manager.get_inferred_constraint("007", "µm 1,5") == "CANNOT_LINK"

    manager.to_json(tmp_path / "theirs.json")
    pairs = import_into(project_of(blobs[::-1]), [tmp_path / "theirs.json"])
    assert pairs == set(project.state.pairs)


@pytest.mark.parametrize("seed", range(10))
def test_cognitivefactory_agrees_on_implied_pairs_and_contradictions(seed, binary):
    rng, n_rows = np.random.default_rng(seed), 12
    manager = binary.BinaryConstraintsManager([str(row) for row in range(n_rows)])
    every, signs = (
        list(combinations(range(n_rows), 2)),
        {"MUST_LINK": 1, "CANNOT_LINK": -1, None: 0},
    )
    given = {"MUST_LINK": [], "CANNOT_LINK": []}
    for a, b in rng.permutation(every)[:25].tolist():
        kind = "MUST_LINK" if rng.random() < 0.5 else "CANNOT_LINK"
        trial = given | {kind: [*given[kind], (a, b)]}
        try:
            manager.add_constraint(str(a), str(b), kind)
        except ValueError:
            with pytest.raises(ContradictionError):
                PairSet.from_pairs(n_rows, *trial.values())
            continue
        given = trial
        theirs = [signs[manager.get_inferred_constraint(str(i), str(j))] for i, j in every]
        assert PairSet.from_pairs(n_rows, *given.values()).implied(every).tolist() == theirs
