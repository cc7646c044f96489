"""The three ways in: from this computer, with the shared password, or through OIDC."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from streamlit.errors import StreamlitAuthError

from pairloom.errors import InputError
from pairloom.project import home
from pairloom.project.library import login_name
from pairloom.ui.access import cookies, password, policy, settings, vouching
from pairloom.ui.state import remember
from pairloom.ui.text import plain

LOGO = Path(__file__).parents[1] / "logo.svg"
MAX_NAME = 60

_attempts = password.Attempts()
_sign_outs: Counter[str] = Counter()
"""By e-mail address. `st.logout` reaches only its own tab; the others watch this count."""


@dataclass(frozen=True)
class Identity:
    """Someone who has passed a gate. `valid` says whether they still would."""

    name: str
    can_rename: bool = True
    valid: Callable[[], bool] = lambda: True
    sign_out: Callable[[], None] | None = None


def identify() -> Identity:
    """Pass the gate that this server is set up for, or show it and stop the script."""
    try:
        wanted = settings.sign_in()
    except InputError as error:
        with notice("Sign-in is not set up correctly"):
            st.write(plain(str(error)))
            st.write("Projects stay closed until whoever runs this server corrects that.")
    follow_password()
    if wanted.emails is not None:
        return _through_oidc()
    if wanted.password is not None:
        return _with_password(wanted.password)
    if settings.is_demo():
        return Identity(_chosen_name() or "Guest")
    if not remember("access.private", _is_private):
        with notice("This server needs sign-in"):
            st.write(
                "It can be reached from other computers, so its projects stay closed until "
                "whoever runs it sets a password in `PAIRLOOM_PASSWORD`, or sets up single "
                "sign-on. `docs/serving.md` explains both."
            )
    return Identity(_chosen_name() or login_name())


def follow_password(_sender: object = None) -> None:
    """End for good the sign-ins made with another password, now and when secrets.toml changes."""
    st.secrets.file_change_listener.connect(follow_password)
    with suppress(InputError):  # a slip in the file shuts the server, but signs no one out
        secret = settings.sign_in().password
        if secret or not settings.is_demo():  # an open demo may share a guarded server's home
            _tickets(secret or "").sweep()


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


def _tickets(secret: str) -> password.Tickets:
    return password.Tickets(home() / "sign-ins", secret)


def _settings_now() -> settings.SignIn:
    """For a visitor who is already in. Faulty settings match no one."""
    with suppress(InputError):
        return settings.sign_in()
    return settings.SignIn(None, None)


def _with_password(secret: str) -> Identity:
    tickets = _tickets(secret)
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
        valid=lambda: tickets.holds(token) and _settings_now() == settings.SignIn(secret, None),
        sign_out=lambda: tickets.revoke(token),
    )


def _through_oidc() -> Identity:
    email = str(st.user.get("email") or "")
    earlier_sign_outs = remember("access.sign-outs", lambda: _sign_outs[email])

    def signed_in() -> bool:
        return _sign_outs[email] == earlier_sign_outs

    def listed() -> bool:
        return policy.is_listed(email, _settings_now().emails or ())

    def sign_out() -> None:
        _sign_outs[email] += 1
        st.logout()

    if not (st.user.get("is_logged_in") and signed_in()):
        _offer_sign_in("Use your organisation's account.")
    try:
        metadata_url = st.secrets["auth"].get("server_metadata_url", "")
        verified = vouching.verdict(st.user, st.user.tokens.get("access"), metadata_url)
    except InputError as error:
        _offer_sign_in(str(error))
    if not (verified and listed()):
        with notice("No access"):
            reason = "is not on this server's list" if verified else "is not a verified address"
            st.text(f"{email or 'This account'} {reason}.")
            if verified is None:
                st.caption(
                    "The sign-in service does not say whether it is. `docs/serving.md` tells "
                    "whoever runs this server how to set up Microsoft Entra or Okta."
                )
            st.button("Use another account", on_click=st.logout, width="stretch")
    return Identity(
        email.lower(), can_rename=False, valid=lambda: signed_in() and listed(), sign_out=sign_out
    )


def _offer_sign_in(words: str) -> None:
    with notice("Sign in"):
        st.write(words)
        # The provider sends everyone back to the home page, whichever link they followed.
        cookies.write("wanted", st.query_params.get("project", ""))
        cookies.send()
        if st.button("Sign in", type="primary", width="stretch"):
            try:
                st.login()
            except StreamlitAuthError as error:
                st.error(f"Sign-in is not fully set up. {plain(str(error))}")


def _is_private() -> bool:
    return policy.is_private(st.get_option("server.address"), st.context.headers)


def _chosen_name() -> str:
    return _tidy(cookies.read("name"))


def _tidy(name: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())[:MAX_NAME]
