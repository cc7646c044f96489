import time

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from map_page import MapPage
from pairloom.data import Dataset, Role, load_example
from pairloom.project import Library
from samples import SCHEMA, blobs_project, blobs_table

BLOBS = [range(start, start + 40) for start in range(0, 160, 40)]


def url(server, project):
    return f"{server.url}/map?project={project.id}"


def stored(project):
    return [(pair.row_a, pair.row_b, pair.same) for pair in project.snapshot().pairs]


@pytest.fixture
def project(server):
    return blobs_project(Library(server.home))


@pytest.fixture
def bench(server, page, project):
    return MapPage(page, url(server, project)).hold_still()


def test_twenty_quick_clicks_give_ten_pairs_in_order(bench, project):
    first, second = (bench.clear_rows(blob)[:10] for blob in BLOBS[:2])
    wanted = list(zip(first, second, strict=True))
    bench.page.keyboard.press("c")
    for spot in bench.spots([row for pair in wanted for row in pair]):
        bench.page.mouse.click(*spot)
        time.sleep(0.05)
    expect(bench.stage).to_have_attribute("data-pairs", "10")
    assert stored(project) == [(a, b, False) for a, b in wanted]


def test_fifty_answers_by_keyboard_sort_out_the_digits(server, page):
    project, truth = Library(server.home).create(*load_example("digits"), 10), load_digits().target
    bench = MapPage(page, url(server, project))
    first = bench.question
    bench.press("n")
    assert bench.question != first
    bench.press("z")
    assert bench.question == first
    for _ in range(50):
        a, b = bench.question
        bench.press("s" if truth[a] == truth[b] else "d")
    assert adjusted_rand_score(truth, bench.clusters) >= 0.95


def test_each_gesture_does_what_it_says_and_one_undo_takes_it_back(bench):
    start, page = bench.clusters, bench.page
    name = [f"Cluster {start[blob[0]] + 1}" for blob in BLOBS]
    row = bench.clear_rows(BLOBS[0])[0]

    def undone():
        result = bench.clusters
        bench.press("z")
        assert (bench.clusters, bench.number("pairs")) == (start, 0)
        return result

    bench.open_cluster(name[0])
    bench.act(bench.panel.get_by_label("Merge with").select_option, name[1])
    merged = undone()
    assert (len(set(merged[:80])), merged[80:]) == (1, start[80:])

    bench.open_cluster(name[2])
    bench.act(bench.button("Split").click)
    split = undone()
    assert (len(set(split[80:120])), len(set(split))) == (2, 5)

    bench.click(row)
    bench.act(bench.panel.get_by_label("Move to").select_option, name[3])
    moved = undone()
    assert moved == [*start[:row], start[120], *start[row + 1 :]]

    page.get_by_label("Find a row").fill("r15")  # r15 in one blob, and r150 to r159 in another
    expect(bench.panel).to_contain_text("11 rows found")
    bench.act(bench.button("Group").click)
    grouped = undone()
    assert grouped == [*start[:15], start[150], *start[16:]]

    bench.lasso(BLOBS[1])
    bench.act(bench.button("Set aside").click)
    assert undone() == [*start[:40], *[-1] * 40, *start[80:]]

    bench.act(bench.button("One cluster fewer").click)
    joined = [blob for blob in BLOBS if bench.clusters.count(bench.clusters[blob[0]]) == 80]
    bench.lasso(joined[0])
    bench.button("Keep apart from…").click()
    expect(bench.panel).to_contain_text("Now lasso")
    bench.lasso(joined[1])
    bench.act(bench.button("Keep apart").click)
    assert adjusted_rand_score(start, bench.clusters) == 1
    bench.press("z")
    assert len(set(undone())) == 3


def test_a_clicked_contradiction_is_shown_and_repaired(bench, project):
    a, b, c = (bench.clear_rows(blob)[0] for blob in BLOBS[:3])
    bench.link(a, b)
    bench.link(b, c)
    bench.link(a, c, same=False)
    expect(bench.panel).to_contain_text("These pairs contradict")
    expect(bench.panel.get_by_role("listitem")).to_have_count(3)
    expect(bench.panel).to_contain_text(f"r{a} x {blobs_table()['x'][a]}")
    bench.act(
        bench.panel.get_by_role("listitem")
        .filter(has=bench.page.get_by_text(f"r{b}", exact=True))
        .filter(has=bench.page.get_by_text(f"r{c}", exact=True))
        .get_by_role("button")
        .click
    )
    assert stored(project) == [(a, b, True), (a, c, False)]
    assert bench.clusters[a] == bench.clusters[b] != bench.clusters[c]

    (ax, ay), (bx, by) = bench.spots([a, b])
    bench.page.mouse.click((ax + bx) / 2, (ay + by) / 2)
    expect(bench.button("Remove")).to_be_visible()
    bench.press("Delete")
    assert stored(project) == [(a, c, False)]


def test_two_visitors_see_each_other_and_undo_only_their_own(server, bench, project, new_page):
    other = MapPage(new_page(), url(server, project))
    other.page.locator(".st-key-account button").click()
    other.page.get_by_label("Your name").fill("Second visitor")
    other.page.get_by_role("button", name="Change name").click()
    expect(other.page.locator(".st-key-account")).to_contain_text("Second visitor")
    other.page.reload()
    other.wait_until_painted()
    other.hold_still()

    a, b = bench.question
    bench.press("s")
    expect(other.stage).to_have_attribute("data-pairs", "1")
    other.page.goto(url(server, project) + f"&row=r{a}")
    expect(other.panel).to_contain_text("1 pair")
    other.page.keyboard.press("Escape")
    other.page.keyboard.press("c")
    for row in (a, b):
        other.page.get_by_label("Find a row").fill(f"r{row}")
        other.panel.locator(f'[data-do="pick"][data-row="{row}"]').click()
    expect(bench.panel).to_contain_text("People disagree here")
    expect(bench.status).to_contain_text("Second visitor made a change")
    bench.press("z")
    assert [(pair.author, pair.same) for pair in project.snapshot().pairs] == [
        ("Second visitor", False)
    ]


def test_view_and_names_outlive_a_page_change_and_a_reload(bench):
    bench.open_cluster("Cluster 1")
    bench.panel.get_by_label("Cluster name").fill("Smooth")
    bench.press("Enter")
    seen = bench.clusters, bench.number("zoom")
    bench.page.get_by_role("link", name="Pairs").click()
    expect(bench.stage).to_have_count(0)
    for back in (bench.page.get_by_role("link", name="Map").first.click, bench.page.reload):
        back()
        expect(bench.page.locator(".legend")).to_contain_text("Smooth")
        assert (bench.clusters, bench.number("zoom")) == seen


def test_a_slow_click_right_after_typing_a_name_counts(bench):
    bench.open_cluster("Cluster 1")
    bench.panel.get_by_label("Cluster name").fill("Smooth")
    bench.button("Split").hover()
    bench.act(bench.page.mouse.down)
    bench.act(bench.page.mouse.up)
    assert len(set(bench.clusters)) == 5
    expect(bench.page.locator(".legend")).to_contain_text("Smooth")


def test_identical_rows_can_each_be_picked_and_hostile_text_stays_text(server, page):
    hostile = "<img src=x onerror=alert(1)> ![x](http://127.0.0.1:9/x)"
    table = pd.concat([blobs_table(), blobs_table()[:1].assign(id=hostile)], ignore_index=True)
    table[hostile] = hostile
    schema = type(SCHEMA)(SCHEMA.roles | {hostile: Role.DISPLAY})
    project = Library(server.home).create(Dataset(hostile, table), schema, 4)
    bench = MapPage(page, url(server, project)).hold_still()
    page.get_by_label("Colour by").select_option(hostile)
    expect(page.locator(".legend")).to_contain_text(hostile)
    page.mouse.move(*bench.spots([0])[0])
    expect(page.locator(".hover")).to_contain_text("1 of 2 rows at this spot")
    bench.link(0, 0)
    assert stored(project) == [(0, 160, True)]
    expect(page.locator(".hover")).to_contain_text(f"Row {hostile}")
    expect(page.locator("img")).to_have_count(0)


def test_watch_it_learn_plays_without_saving(bench, project):
    bench.page.get_by_label("More settings").click()
    bench.button("Watch it learn").click()
    expect(bench.panel).to_contain_text("after 2 answers")
    expect(bench.status).to_contain_text("simulated expert")
    bench.button("Your turn").click()
    expect(bench.panel).to_contain_text("Do these belong together?")
    assert project.revision == 0
