"""Someone who teaches with names and sign-offs, and never gives a pair, is told the truth."""

import re

import pytest

from pairloom.encode.study import Plan
from pairloom.errors import InputError
from pairloom.exchange.report import render_report
from pairloom.insight.own_labels import Own, own_labels, with_learned
from pairloom.project import Commands


def test_the_report_counts_labels_and_sign_offs(birds):
    do = Commands(birds, "ann")
    do.label([0, 1, 2], "Wren")
    do.lock(int(birds.snapshot().labels[89]))
    words = re.sub("<[^>]+>", "", render_report(birds, lambda _: "#000"))
    assert "Rows placed by hand3" in words and "Rows signed off30" in words
    assert "Pairs given" not in words and "0 must-links" not in words


def test_names_with_one_row_each_are_not_called_one_class(birds):
    do = Commands(birds, "ann")
    for name, rows in [("Wren", [*range(30)]), ("Gull", [30]), ("Swan", [60])]:
        do.label(rows, name)
    now = birds.snapshot()
    with pytest.raises(InputError, match="two names need several rows each"):
        with_learned(Plan("general", {}, own_labels(now, Own.PLACED)), now)


def test_the_report_owns_up_to_labels_taken_from_a_column(birds):
    Commands(birds, "ann").label_from("home")
    assert "may not be an independent check" in render_report(birds, lambda _: "#000")
