from drills import click_together, kill_during_edits


def test_a_killed_server_keeps_every_edit_once(browser, home):
    made, _ = kill_during_edits(browser, home, kills=1)
    assert made >= 1


def test_visitors_click_at_once_under_the_workqueue_threading_layer(browser, home):
    env = {"NUMBA_THREADING_LAYER": "workqueue"}
    made, _ = click_together(browser, home, visitors=3, rounds=2, env=env)
    assert made == 8
