import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Role, Schema
from pairloom.insight.phrases import count_phrases
from pairloom.insight.suggested_names import name_groups, suggested_names
from pairloom.project import Commands
from pairloom.project.source import Source


def named(groups, **columns):
    table = pd.DataFrame({name: cells for name, (_, cells) in columns.items()}).astype(str)
    schema = Schema({name: role for name, (role, _) in columns.items()})
    source = Source.new(Dataset("rows", table), schema)
    return name_groups(source, np.asarray(groups), set(groups))


def test_texts_are_named_by_phrases_and_look_alikes_by_what_differs():
    texts = [
        ["How do I change my PIN?", "I want to change the pin", "Change pin, please"],
        ["My top-up is pending", "pending, that top up", "Why is a top up still pending?"],
        ["The top up failed", "failed: I tried to top up", "top up has just failed"],
        ["My card hasn't arrived", "It has not arrived", "still not arrived"],
    ]
    names = named(np.repeat(range(4), 12), text=(Role.TEXT, np.repeat(texts, 4)))
    assert (names[0], names[3]) == ("Change pin", "Not arrived")
    assert (names[1], names[2]) == ("Pending top up", "Top up failed")


def test_columns_are_named_without_units_and_classes_by_their_value():
    groups = np.repeat([0, 1], 50)
    assert named(groups, **{"body_mass (g)": (Role.NUMBER, np.arange(100))}) == {
        0: "Low body mass",
        1: "High body mass",
    }
    assert named(groups, deck=(Role.NUMBER, groups * 2 + 1)) == {0: "Deck: 1", 1: "Deck: 3"}


@pytest.mark.parametrize("role", [Role.LABEL, Role.DISPLAY])
def test_only_compared_columns_give_names(role):
    groups = np.repeat([0, 1], 50)
    secret = np.array(["cat", "dog"])[groups]
    assert named(groups, kind=(role, secret), x=(Role.NUMBER, np.arange(100) % 50)) == {}


def test_groups_that_differ_only_by_chance_get_no_name():
    noise = np.random.default_rng(0).normal(size=(100, 120))
    columns = {f"x{index}": (Role.NUMBER, values) for index, values in enumerate(noise)}
    assert named(np.arange(120) % 3, **columns) == {}


def test_suggestions_differ_from_each_other_and_from_given_names(birds):
    first = suggested_names(birds.snapshot())
    assert len(set(first.values())) == 3
    Commands(birds, "ann").name(0, first[1])
    then = suggested_names(birds.snapshot())
    assert then.keys() == {1, 2}
    assert first[1] not in then.values()


def test_a_phrase_does_not_run_from_one_text_into_the_next():
    holds, phrases = count_phrases(pd.Series(["red apple", "pie", "red apple", "pie", ""]))
    assert dict(zip(phrases, holds.getnnz(axis=0), strict=True)) == dict.fromkeys(
        ["apple", "pie", "red", "red apple"], 2
    )
    assert count_phrases(pd.Series(["", ""]))[1] == []


def test_words_that_are_usually_in_capitals_stay_so():
    texts = ["The ATM is broken", "My ATM is broken", "that atm is broken", "lost key", "LOST KEY"]
    groups = np.repeat([0, 0, 0, 1, 1, 1], 10)
    names = named(groups, text=(Role.TEXT, np.repeat([*texts, "LOST KEY!"], 10)))
    assert names == {0: "ATM broken", 1: "Lost key"}
