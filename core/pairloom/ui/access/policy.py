"""Who is on the list, and whether a connection may do without sign-in."""

import ipaddress
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")


def is_listed(email: str, allowed: Sequence[str]) -> bool:
    """Whether `allowed` holds this address, or its whole domain written as ``@example.org``."""
    # Bytes fold ASCII letters only; str.lower would turn the Kelvin sign into somebody's "k".
    entries = {entry.encode().lower() for entry in allowed}
    person, at, domain = email.encode().lower().rpartition(b"@")
    return bool(person) and not entries.isdisjoint({person + at + domain, at + domain})


def is_private(address: str | None, headers: Mapping[str, str]) -> bool:
    """Whether the server listens on loopback alone and this browser reached it directly.

    A proxy or a rebound DNS name brings outsiders in over loopback; the headers give it away.
    """
    sent = {name.lower(): value for name, value in headers.items()}
    host = sent.get("host", "")
    try:
        hostname = urlsplit(f"//{host}").hostname
        origin = urlsplit(sent.get("origin", f"//{host}")).netloc
    except ValueError:
        return False
    proxied = any(name.startswith(PROXY_HEADERS) for name in sent)
    return _is_loopback(address) and _is_loopback(hostname) and origin == host and not proxied


def _is_loopback(name: str | None) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    except ValueError:
        return False
