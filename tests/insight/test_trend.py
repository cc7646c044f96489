import pytest
from sklearn.metrics import adjusted_rand_score

from pairloom.insight.trend import Trend
from pairloom.project import Link, Setting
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
    birds.snapshot()
    for changes in ([Link("b0", "b1", True)], [Setting("n_clusters", 2)], [Link("b0", "b2", True)]):
        birds.commit("ann", "edit", changes)
        birds.snapshot()
    birds.undo("ann")
    trend = Trend.from_history(birds.history())
    assert trend.answers.to_dict("index") == {1: {"moved": 0, "predicted": 1}}
    score = adjusted_rand_score(birds.dataset.table["species"], birds.snapshot().labels)
    assert trend.agreement.to_dict() == {1: pytest.approx(score)}
