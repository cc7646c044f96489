import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.insight.trend import Trend
from pairloom.project import Commands
from pairloom.project.history import Step


def answers(count, moved, predicted, kind="answer"):
    return [Step(0, "ann", kind, "", 1, moved, predicted, None)] * count


@pytest.mark.parametrize(
    ("steps", "stage"),
    [
        ([], "early"),
        (answers(5, 0, True), "early"),
        (answers(25, None, None), "early"),
        (answers(19, 0, True) + answers(1, 400, False), "moving"),
        (answers(20, 90, False) + answers(20, 0, None, "confirm"), "moving"),
        (answers(20, 90, False) + answers(10, 1, False) + answers(10, 0, True), "slowing"),
        (answers(20, 90, False) + answers(2, 1, False) + answers(18, 0, True), "settled"),
    ],
)
def test_advice_follows_the_recent_answers(steps, stage):
    assert Trend.from_history(steps).advice(2000).stage == stage


def test_running_out_of_questions_is_a_reason_to_stop():
    assert "nothing left" in Trend.from_history([]).advice(4, questions_left=False).reason


def test_a_trend_holds_the_answers_that_stand(birds):
    do, scores = Commands(birds, "ann"), []
    birds.snapshot()
    for edit in (lambda: do.link("b0", "b1", True), lambda: do.set_count(2)):
        edit()
        scores.append(adjusted_rand_score(birds.dataset.table["species"], birds.snapshot().labels))
    do.link("b0", "b2", True)
    birds.snapshot()
    do.undo()
    trend = Trend.from_history(birds.history())
    assert trend.answers.to_dict("index") == {1: {"moved": 0, "predicted": 1}}
    assert scores[0] > scores[1]
    assert list(trend.agreement.items()) == [(1, pytest.approx(score)) for score in scores]
    assert (trend.same_settings, len(trend.current)) == (False, 0)


@pytest.mark.parametrize("kind", ["count", "method", "import", "column", "data", "split", "inside"])
def test_a_change_to_the_whole_starts_the_advice_afresh(kind):
    calm, change = answers(20, 0, True), [Step(0, "ann", kind, "", 500, 900, None, None)]
    trend = Trend.from_history(calm + change + answers(3, 0, False))
    assert (len(trend.answers), trend.answers["moved"].max()) == (23, 0)
    assert trend.advice(2000).stage == "early"
    assert trend.running_mean("predicted").tolist() == [1] * 20 + [0] * 3
    assert Trend.from_history(calm + change + calm).advice(2000).stage == "settled"


def test_an_answer_gets_no_credit_for_an_import_that_arrived_with_it():
    steps = answers(1, None, None, "import") + answers(1, 900, True) + answers(1, 4, True)
    assert Trend.from_history(steps).recent("moved").tolist() == [4]


def test_answers_that_arrived_together_divide_the_rows_that_they_moved():
    steps = answers(3, None, True) + answers(1, 40, True) + answers(1, None, True)
    assert Trend.from_history(steps).recent("moved").tolist() == [10] * 4


def test_labels_are_answers_that_can_be_foreseen(birds):
    do = Commands(birds, "ann")
    for row in (0, 1, 89):
        before = birds.snapshot().labels
        do.label([row], "wren")
    moved = (birds.snapshot().labels != before).sum()
    found = Trend.from_history(birds.history()).answers
    assert found["predicted"].fillna(-1).tolist() == [-1, 1, 0]
    assert found["moved"].tolist() == [0, 0, moved]
    assert moved >= 1
