"""The three ways in: from this computer, with the shared password, or through OIDC."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from streamlit.errors import StreamlitAuthError

from pairloom.errors import InputError
from pairloom.project import home
from pairloom.ui.access import cookies, password, policy
from pairloom.ui.state import remember
from pairloom.ui.text import plain

LOGO = Path(__file__).parents[1] / "logo.svg"
MAX_NAME = 60

_attempts = password.Attempts()


@dataclass(frozen=True)
class Identity:
    """Someone who has passed a gate. `valid` says whether they still would."""

    name: str
    can_rename: bool = True
    valid: Callable[[], bool] = lambda: True
    sign_out: Callable[[], None] | None = None


def identify() -> Identity:
    """Pass the gate that this server is set up for, or show it and stop the script."""
    if policy.allowed_emails() is not None:
        return _through_oidc()
    if policy.shared_password():
        return _with_password()
    if policy.is_demo():
        return Identity(_chosen_name() or "Guest")
    if not remember("access.private", _is_private):
        with notice("This server needs sign-in"):
            st.write(
                "It can be reached from other computers, so its projects stay closed until "
                "whoever runs it sets a password in `PAIRLOOM_PASSWORD`, or sets up single "
                "sign-on. `docs/serving.md` explains both."
            )
    return Identity(_chosen_name() or _login_name())


def choose_name(typed: str) -> None:
    """Sign this browser's edits with a new name."""
    if not _tidy(typed):
        raise InputError("Give a name, so that others can tell which answers are yours.")
    cookies.write("name", _tidy(typed))


@contextmanager
def notice(title: str) -> Iterator[None]:
    """A card in place of the page. The script stops after it."""
    st.space("large")
    with st.container(horizontal_alignment="center"), st.container(width=420, border=True):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.image(LOGO.read_text("utf-8"), width=24)
            st.markdown("**Pairloom**")
        st.header(title, anchor=False)
        yield
    st.stop()


def _with_password() -> Identity:
    secret = policy.shared_password()
    tickets = password.Tickets(home() / "sign-ins", secret)
    token = cookies.read("ticket")
    if len(secret) < password.MIN_LENGTH:
        with notice("This server needs a longer password"):
            st.write(f"`PAIRLOOM_PASSWORD` must have at least {password.MIN_LENGTH} characters.")
    if not (tickets.holds(token) and _chosen_name()):
        with notice("Sign in"), st.form("sign-in", border=False):
            name = st.text_input("Your name", _chosen_name(), max_chars=MAX_NAME)
            typed = st.text_input("Password", type="password", autocomplete="current-password")
            if st.form_submit_button("Sign in", type="primary", width="stretch"):
                try:
                    _attempts.verify(typed, secret, st.context.ip_address)
                    choose_name(name)
                except InputError as error:
                    st.error(str(error))
                else:
                    cookies.write("ticket", tickets.issue())
                    st.rerun()
    return Identity(
        _chosen_name(),
        valid=lambda: tickets.holds(token) and policy.shared_password() == secret,
        sign_out=lambda: tickets.revoke(token),
    )


def _through_oidc() -> Identity:
    if not st.user.get("is_logged_in"):
        with notice("Sign in"):
            st.write("Use your organisation's account.")
            # The provider sends everyone back to the home page, whichever link they followed.
            cookies.write("wanted", st.query_params.get("project", ""))
            cookies.send()
            if st.button("Sign in", type="primary", width="stretch"):
                try:
                    st.login()
                except StreamlitAuthError as error:
                    st.error(f"Sign-in is not fully set up. {plain(str(error))}")
    email = str(st.user.get("email") or "")
    verified = str(st.user.get("email_verified")).lower() == "true"

    def listed() -> bool:
        return policy.is_listed(email, policy.allowed_emails() or ())

    if not (verified and listed()):
        with notice("No access"):
            reason = "is not on this server's list" if verified else "is not a verified address"
            st.text(f"{email or 'This account'} {reason}.")
            st.button("Use another account", on_click=st.logout, width="stretch")
    return Identity(email.lower(), can_rename=False, valid=listed, sign_out=st.logout)


def _is_private() -> bool:
    if st.get_option("global.appTest"):  # Streamlit's AppTest runs scripts with no server at all
        return True
    return policy.is_private(st.get_option("server.address"), st.context.headers)


def _chosen_name() -> str:
    return _tidy(cookies.read("name"))


def _tidy(name: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())[:MAX_NAME]


def _login_name() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "Me"
