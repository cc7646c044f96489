"""Which sign-in the server is set up for. A setting that seems meant but is not right shuts it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit import config
from streamlit.errors import StreamlitSecretNotFoundError

from pairloom.errors import InputError

PASSWORD = "PAIRLOOM_PASSWORD"
SSO_KEYS = ("allowed_emails", "cookie_secret", "server_metadata_url")


@dataclass(frozen=True)
class SignIn:
    """None stands for a kind of sign-in that is not set up."""

    password: str | None
    emails: tuple[str, ...] | None


def is_demo() -> bool:
    """Whether the server offers the examples only."""
    return os.environ.get("PAIRLOOM_DEMO", "").lower() not in ("", "0", "false")


def sign_in() -> SignIn:
    """Read the settings, or raise an InputError. Anyone may see it, so it quotes no value."""
    secrets = _secrets()
    found = SignIn(_password(secrets), _emails(secrets))
    if found.emails is None:
        _check_no_sso_was_meant(secrets)
        if found.password is None:
            _check_no_password_was_meant(secrets)
            _check_no_file_was_meant()
    return found


def _secrets() -> dict[str, Any]:
    try:
        return st.secrets.to_dict()
    except (OSError, UnicodeError) as error:
        if isinstance(error, StreamlitSecretNotFoundError) and error.error_id == "no-secrets-found":
            return {}
        cause = "It is not saved as UTF-8" if isinstance(error, UnicodeError) else error
        raise InputError(f"secrets.toml cannot be read. {cause}.") from error


def _password(secrets: Mapping[str, Any]) -> str | None:
    # Streamlit copies the key to the environment, but takes it out again during each reload.
    password = secrets.get(PASSWORD, os.environ.get(PASSWORD))
    if password is not None and type(password) not in (str, int, float):
        raise InputError(f"{PASSWORD} in secrets.toml must be text in quotes.")
    return None if password is None else str(password)


def _emails(secrets: Mapping[str, Any]) -> tuple[str, ...] | None:
    auth = secrets.get("auth")
    if not isinstance(auth, Mapping) or "allowed_emails" not in auth:
        return None
    listed = auth["allowed_emails"]
    entries = listed if isinstance(listed, list) else [listed]
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError("allowed_emails in secrets.toml must be a list of addresses in quotes.")
    return tuple(re.findall(r"[^\s,;]+", " ".join(entries)))


def _check_no_sso_was_meant(secrets: Mapping[str, Any]) -> None:
    """The file may be shared with other apps, so only names much like ours count."""
    keys = list(_keys(secrets))
    signs = [key for name in SSO_KEYS for key in _resembling(name, keys)]
    if signs := signs + [key for key in secrets if key.lower() == "auth"]:
        raise InputError(
            f"secrets.toml has {signs[0]}, but no allowed_emails directly under [auth], "
            "which single sign-on needs."
        )


def _check_no_password_was_meant(secrets: Mapping[str, Any]) -> None:
    bare = [key for key in secrets if key.lower() == "password"]
    if signs := _resembling(PASSWORD, _keys(secrets)) + bare:
        raise InputError(
            f"secrets.toml has {signs[0]}, but a password must be called {PASSWORD} "
            "and stand above the first [table]."
        )
    ours = [name for name in os.environ if name.upper().startswith("PAIR")]
    if signs := _resembling(PASSWORD, ours):
        raise InputError(f"The environment has {signs[0]}, but the name must be {PASSWORD}.")


def _check_no_file_was_meant() -> None:
    for path in map(Path, st.get_option("secrets.files")):
        if path.exists():
            continue
        if config.is_manually_set("secrets.files"):
            raise InputError(f"secrets.files names {path.name}, which does not exist.")
        for other in path.parent.glob("*"):
            # Notepad adds .txt, and Windows hides it.
            if get_close_matches(path.name, [other.name.lower().removesuffix(".txt")], cutoff=0.9):
                raise InputError(f"{other.name} is not read: its name must be {path.name}.")


def _keys(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Every key and table, as a dotted path."""
    for key, value in table.items():
        yield prefix + key
        if isinstance(value, Mapping):
            yield from _keys(value, f"{prefix}{key}.")


def _resembling(name: str, keys: Iterable[str]) -> list[str]:
    """The keys whose path, or its last part, is `name` but for case and a slip or two."""
    return [
        key
        for key in keys
        if get_close_matches(name.lower(), [key.lower(), key.lower().split(".")[-1]], cutoff=0.8)
    ]
