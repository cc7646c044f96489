"""A real OpenID Connect server on loopback. oidc/server.mjs lists its accounts."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import free_port

FOLDER = Path(__file__).with_name("oidc")
CLIENT = {"client_id": "pairloom", "client_secret": "for tests"}


@contextmanager
def oidc_server(redirect_uri):
    """Give the address of the server's metadata."""
    if not ((FOLDER / "node_modules").exists() or os.environ.get("CI")):
        pytest.skip("no OIDC server: run `npm ci --prefix tests/oidc`")
    port = free_port()
    command = ["node", FOLDER / "server.mjs", str(port), redirect_uri]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert b"listening\n" in server.stdout
            yield f"http://127.0.0.1:{port}/.well-known/openid-configuration"
        finally:
            server.kill()
