import os
import time
from concurrent.futures import ThreadPoolExecutor

from harness import PATIENCE, Server
from pairloom.errors import InputError
from pairloom.ui.access import password
from pairloom.ui.access.password import Attempts, Tickets

SECRET = "pässword für tests"


def outcome(attempts, typed, address=None):
    try:
        attempts.verify(typed, SECRET, address)
    except InputError as error:
        return str(error)
    return "in"


def test_misses_lock_out_one_address_for_a_while():
    now = 0
    attempts = Attempts(lambda: now)
    for _ in range(password.MISSES_PER_ADDRESS):
        assert outcome(attempts, SECRET, "a") == "in"
        assert outcome(attempts, SECRET[:-1], "a") == "That is not the password."
    now = 250
    assert outcome(attempts, SECRET, "a") == "Too many wrong passwords. Try again in 6 min."
    assert outcome(attempts, SECRET, "b") == "in"
    now = password.WINDOW
    assert outcome(attempts, SECRET, "a") == "in"


def test_many_addresses_at_once_share_one_limit():
    attempts = Attempts()
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: outcome(attempts, "wrong", str(n)), range(200)))
    assert results.count("That is not the password.") == password.MISSES_PER_SERVER
    assert outcome(attempts, SECRET, "new").startswith("Too many")


def test_a_ticket_outlives_a_restart_but_not_a_sign_out_or_a_new_password(tmp_path):
    token, other = (Tickets(tmp_path, SECRET).issue() for _ in range(2))
    tickets = Tickets(tmp_path, SECRET)
    assert tickets.holds(token)
    assert not Tickets(tmp_path, "a new password").holds(token)
    tickets.revoke(token)
    assert not tickets.holds(token)
    assert tickets.holds(other)


def test_only_an_issued_token_is_a_ticket(tmp_path):
    tickets = Tickets(tmp_path, SECRET)
    tickets.issue()
    (stored,) = tmp_path.iterdir()
    assert not any(tickets.holds(token) for token in ("", ".", "..", stored.name, SECRET))


def test_old_tickets_lapse_and_are_cleared(tmp_path):
    tickets = Tickets(tmp_path, SECRET)
    token = tickets.issue()
    (stored,) = tmp_path.iterdir()
    os.utime(stored, (0, time.time() - password.TICKET_LIFETIME - 1))
    assert not tickets.holds(token)
    tickets.issue()
    assert not stored.exists()


def test_starting_with_another_password_ends_sign_ins_before_any_visit(home):
    tickets = Tickets(home / "sign-ins", SECRET)
    token = tickets.issue()
    with Server(home, env={"PAIRLOOM_PASSWORD": "another password"}):
        deadline = time.monotonic() + PATIENCE
        while tickets.holds(token) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert not tickets.holds(token)
