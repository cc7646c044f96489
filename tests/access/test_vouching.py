"""What each kind of provider says of an address, from the tokens of a real sign-in."""

import httpx
import pytest
from authlib.integrations.httpx_client import OAuth2Client
from joserfc import jwt
from joserfc.jwk import KeySet

from oidc_provider import CLIENT, oidc_server
from pairloom.errors import InputError
from pairloom.ui.access.vouching import verdict

WAY_BACK = "http://127.0.0.1/never-visited"


@pytest.fixture(scope="module")
def provider():
    with oidc_server(WAY_BACK) as address:
        yield address


def sign_in(provider, account):
    """The arguments of `verdict`."""
    client = OAuth2Client(**CLIENT, scope="openid email", redirect_uri=WAY_BACK)
    with client, httpx.Client() as browser:
        about = browser.get(provider).json()
        start = client.create_authorization_url(about["authorization_endpoint"])[0]
        page = browser.get(start, follow_redirects=True).url
        resume = browser.get(page, params={"as": account}).headers["location"]
        back = browser.get(resume).headers["location"]
        tokens = client.fetch_token(about["token_endpoint"], authorization_response=back)
        keys = KeySet.import_key_set(browser.get(about["jwks_uri"]).json())
    return jwt.decode(tokens["id_token"], keys).claims, tokens["access_token"], provider


@pytest.mark.parametrize(
    ("account", "expected"),
    [
        ("verified", True),
        ("unverified", False),
        ("entra", True),
        ("entra-unverified", False),
        ("okta-unverified", False),
        ("silent", None),
    ],
)
def test_only_an_address_that_the_provider_vouches_for_counts(provider, account, expected):
    assert verdict(*sign_in(provider, account)) is expected


def test_a_thin_token_is_completed_only_by_the_same_persons_profile(provider):
    claims, token, address = sign_in(provider, "okta")
    assert verdict(claims, token, address) is True
    assert verdict(claims, None, address) is None
    assert verdict(claims | {"sub": "another"}, token, address) is None
    assert verdict(claims | {"email": "since-changed@example.org"}, token, address) is None
    with pytest.raises(InputError, match="Sign in again"):
        verdict(claims, "expired", address)


def test_one_denial_outweighs_the_other_claim():
    assert verdict({"email_verified": True, "xms_edov": False}, None, "") is False
