import json
import re

from playwright.sync_api import expect

from harness import STREAMLIT, Server, settle
from oidc_provider import CLIENT, oidc_server
from pairloom.data import load_example
from pairloom.project import Library

PASSWORD = "a password for tests"
PROJECT = "Unpublished results"
IDLE_PAGES = ("", "encoder", "data", "export", "progress")


def stored_project(home):
    library = Library(home)
    project = library.create(*load_example("wine"), 3)
    project.rename(PROJECT)
    project_id = project.id
    library.close()
    return project_id


def record(page):
    """All that the server sends to this page, whether or not it is drawn."""
    received = bytearray()
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda got: received.extend(got))
    )
    return received


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def account(page):
    return page.locator(".st-key-account").get_by_test_id("stPopoverButton")


def sign_in(page, password, name="Reviewer 1"):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password", exact=True).fill(password)
    page.get_by_role("button", name="Sign in").click()


def open_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    expect(tab.locator("body")).to_contain_text(PROJECT)
    settle(tab)
    return tab


def expect_signed_out(tab):
    expect(heading(tab, "Sign in")).to_be_visible()
    expect(tab.locator("body")).not_to_contain_text(PROJECT)


def test_a_password_guards_a_cold_deep_link_and_later_fragments(home, page):
    link = f"?project={stored_project(home)}"
    with Server(home, command=STREAMLIT, env={"PAIRLOOM_PASSWORD": PASSWORD}) as server:
        received = record(page)
        page.goto(f"{server.url}/map{link}")  # the server's very first request
        sign_in(page, "a wrong guess")
        expect(page.get_by_text("That is not the password.")).to_be_visible()
        assert PROJECT.encode() not in received

        sign_in(page, PASSWORD)
        expect(page.get_by_test_id("pairloom-map")).to_be_visible()
        assert PROJECT.encode() in received
        second_tab = page.context.new_page()
        second_tab.goto(server.url)
        expect(account(second_tab)).to_contain_text("Reviewer 1")

        idle_tabs = [open_tab(page, f"{server.url}/{name}{link}") for name in IDLE_PAGES]

        # From here on only the map's fragments run in the first tab, and they too are refused.
        account(second_tab).click()
        second_tab.get_by_role("button", name="Sign out").click()
        expect(heading(second_tab, "Sign in")).to_be_visible()
        page.bring_to_front()
        expect(heading(page, "Sign in")).to_be_visible()
        expect(page.get_by_test_id("pairloom-map")).to_have_count(0)
        for tab in idle_tabs:
            expect_signed_out(tab)


def test_without_sign_in_nothing_is_served_through_a_proxy(server, new_page):
    link = f"{server.url}/pairs?project={stored_project(server.home)}"
    page = new_page(extra_http_headers={"X-Forwarded-Proto": "https"})
    received = record(page)
    page.goto(link)
    expect(heading(page, "This server needs sign-in")).to_be_visible()
    assert PROJECT.encode() not in received


def test_a_chosen_name_stays_with_its_browser(server, page, new_page):
    name = 'Zoë "</script>" ![x](y); a=%20'
    other = new_page()
    page.goto(server.url)
    account(page).click()
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Change name").click()
    expect(account(page)).to_contain_text(name[:20])
    settle(page)
    page.reload()
    account(page).click()
    expect(page.get_by_label("Your name")).to_have_value(name)
    other.goto(server.url)
    expect(account(other)).to_be_visible()
    expect(account(other)).not_to_contain_text("Zoë")


def test_oidc_admits_only_listed_and_verified_people(home, new_page):
    project_id = stored_project(home)
    server = Server(home)
    way_back = f"{server.url}/oauth2callback"
    with oidc_server(way_back) as provider:
        auth = CLIENT | {
            "redirect_uri": way_back,
            "cookie_secret": "a cookie secret for tests, and for nothing else",
            "server_metadata_url": provider,
            "allowed_emails": ["listed@example.org"],
            "expose_tokens": "access",
        }
        secrets = home / "secrets.toml"
        secrets.write_text("[auth]\n" + "\n".join(f"{k}={json.dumps(v)}" for k, v in auth.items()))
        server.command.append(f"--secrets.files={secrets}")

        def sign_in_as(page, name):
            page.get_by_role("button", name="Sign in").click()
            page.get_by_role("link", name=name, exact=True).click()

        def arrive(name):
            page = new_page()
            received = record(page)
            page.goto(f"{server.url}/map?project={project_id}")
            sign_in_as(page, name)
            return page, received

        with server:
            for name in ("unlisted", "silent"):
                page, received = arrive(name)
                expect(heading(page, "No access")).to_be_visible()
                assert PROJECT.encode() not in received
                page.close()

            page, _ = arrive("okta")
            expect(page.get_by_test_id("pairloom-map")).to_be_visible()
            expect(account(page)).to_contain_text("listed")

            idle_tab = open_tab(page, f"{server.url}/data?project={project_id}")
            account(page).click()
            page.get_by_role("button", name="Sign out").click()
            expect_signed_out(idle_tab)
            page.close()

            page = idle_tab
            sign_in_as(page, "entra")
            expect(page.get_by_test_id("pairloom-map")).to_be_visible()
            secrets.write_text(secrets.read_text().replace("listed@", "successor@"))
            expect(heading(page, "No access")).to_be_visible()


def test_each_demo_visitor_has_a_private_resettable_copy(home, new_page):
    stored = stored_project(home)
    with Server(home, "demo") as server:
        page, other = new_page(), new_page()
        page.goto(f"{server.url}/?example=wine")
        expect(page.get_by_test_id("pairloom-map")).to_be_visible()
        link = page.url
        page.reload()
        expect(page.get_by_test_id("pairloom-map")).to_be_visible()

        received = record(other)
        for url in (link, f"{server.url}/map?project={stored}"):
            other.goto(url)
            expect(other.get_by_text("There is no such project")).to_be_visible()
        other.goto(server.url)
        expect(account(other)).to_be_visible()
        settle(other)
        expect(other.locator("input[type=file]")).to_have_count(0)
        assert PROJECT.encode() not in received

        account(page).click()
        page.get_by_role("button", name="Start the demo again").click()
        expect(page).to_have_url(f"{server.url}/")
        page.goto(link)
        expect(page.get_by_text("There is no such project")).to_be_visible()
    assert [listing.id for listing in Library(home).recent()] == [stored]


def test_open_starts_on_the_map_of_the_file(home, page, tmp_path):
    table = tmp_path / "flowers.csv"
    load_example("wine")[0].table.to_csv(table, index=False)
    with Server(home, "open", table) as server:
        page.goto(server.url)
        expect(page.get_by_test_id("pairloom-map")).to_be_visible()
        assert page.url in re.findall(r"http\S+", server.log)
