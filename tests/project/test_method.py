"""The paper's method as printed, and the engine's own runner-up, as the app sees them."""

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from pairloom import LocalClustering
from pairloom.cli import main
from pairloom.data import load_example
from pairloom.exchange.report import render_report
from pairloom.insight.clusters import describe_clusters
from pairloom.project import Project, Setting
from pairloom.ui.palette import cluster_colour


def test_the_command_line_runs_the_printed_method(tmp_path):
    data, out = tmp_path / "wine.csv", tmp_path / "out.csv"
    dataset, schema = load_example("wine")
    dataset.table.to_csv(data, index=False)
    label = f"{schema.label_column}=label"
    arguments = ["cluster", str(data), "--clusters", "5", "--role", label, "--out", str(out)]
    assert main([*arguments, "--method", "paper"]) == 0
    matrix = Project.in_memory(dataset, schema, 5).features.matrix
    printed = LocalClustering(5, method="paper").fit(matrix).labels_
    assert adjusted_rand_score(pd.read_csv(out)["cluster"], printed) == 1
    assert adjusted_rand_score(LocalClustering(5).fit(matrix).labels_, printed) < 1


def test_the_report_says_which_method_was_used(project):
    assert "and departs from it" in render_report(project, cluster_colour)
    project.commit("Ann", "method", [Setting("method", "paper")])
    report = render_report(project, cluster_colour)
    assert "equations 1 to 7 as printed" in report
    assert "departs" not in report


def test_borderline_rows_show_the_engines_second_choice():
    project = Project.in_memory(*load_example("wine"), 5)
    snapshot = project.snapshot()
    shares = snapshot.model.memberships_
    for profile in describe_clusters(project):
        for row, rival in zip(profile.borderline, profile.rivals, strict=True):
            column = snapshot.model.labels_[snapshot.members(rival)[0]]
            assert shares[row, column] == sorted(shares[row])[-2]
