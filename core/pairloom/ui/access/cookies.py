"""The few values that a browser keeps between visits. Streamlit reads cookies but sets none."""

import json
from urllib.parse import quote, unquote

import streamlit as st

from pairloom.ui.state import remember

LIFETIME = 365 * 24 * 3600

_SCRIPT = """<i id="pairloom-cookies"></i>
<style>.stElementContainer:has(#pairloom-cookies) {{ display: none; }}</style>
<script>
for (const cookie of {cookies})
  document.cookie = cookie + (location.protocol === "https:" ? "; Secure" : "");
</script>"""


def read(name: str) -> str:
    """The value, or "" if there is none."""
    return _written().get(name, _received().get(_full_name(name), ""))


def write(name: str, value: str) -> None:
    """Set the value for this session now, and for the browser at the next `send`."""
    _written()[name] = value


def send() -> None:
    """Hand this session's values to the browser, in an element that takes no room.

    Every run repeats them, since a run may be cut short before the browser draws it.
    """
    cookies = [
        f"{_full_name(name)}={quote(value, safe='')}; Path=/; Max-Age={LIFETIME}; SameSite=Lax"
        for name, value in _written().items()
    ]
    st.html(_SCRIPT.format(cookies=json.dumps(cookies)), unsafe_allow_javascript=True)


def _written() -> dict[str, str]:
    return remember("access.written", dict)


def _received() -> dict[str, str]:
    # Kept, because Streamlit forgets them for as long as the connection is down.
    received: dict[str, str] = remember("access.received", dict)
    received.update((name, unquote(value)) for name, value in st.context.cookies.items())
    return received


def _full_name(name: str) -> str:
    # Browsers share cookies between the ports of a host.
    return f"pairloom-{st.get_option('server.port')}-{name}"
