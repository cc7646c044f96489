import pytest

from pairloom.ui.access.policy import is_listed, is_private

DIRECT = {"Host": "127.0.0.1:8501", "Origin": "http://127.0.0.1:8501"}


@pytest.mark.parametrize(
    ("address", "host"),
    [("127.0.0.1", "127.0.0.1:8501"), ("localhost", "localhost:9000"), ("::1", "[::1]:8501")],
)
def test_a_browser_on_this_computer_needs_no_sign_in(address, host):
    assert is_private(address, {"Host": host, "Origin": f"http://{host}"})


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "192.0.2.7", "unix:///run/app"])
def test_a_server_beyond_loopback_trusts_no_one(address):
    assert not is_private(address, DIRECT)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Host": "clusters.example.org", "Origin": "https://clusters.example.org"},
        {"Host": "127.0.0.1.example.org", "Origin": "http://127.0.0.1.example.org"},
        {"Host": "[::1"},
        DIRECT | {"Origin": "https://clusters.example.org"},
        DIRECT | {"Origin": "http://127.0.0.1:3000"},
        DIRECT | {"Origin": "null"},
        DIRECT | {"X-Forwarded-For": "127.0.0.1"},
        DIRECT | {"x-forwarded-proto": "https"},
        DIRECT | {"Forwarded": "for=192.0.2.7"},
        DIRECT | {"X-Real-Ip": "192.0.2.7"},
        DIRECT | {"Via": "1.1 proxy"},
    ],
)
def test_a_proxy_or_a_foreign_page_is_not_this_computer(headers):
    assert not is_private("127.0.0.1", headers)


@pytest.mark.parametrize(
    ("email", "listed"),
    [
        ("kit@example.org", True),
        ("KIT@example.ORG", True),
        ("anyone@lab.example", True),
        ("other@example.org", False),
        ("\N{KELVIN SIGN}it@example.org", False),
        ("anyone@sub.lab.example", False),
        ("anyone@otherlab.example", False),
        ("anyone@lab.example@example.com", False),
        ("@lab.example", False),
        ("", False),
    ],
)
def test_the_list_holds_addresses_and_whole_domains(email, listed):
    assert is_listed(email, ["Kit@Example.org", "@lab.example"]) is listed
