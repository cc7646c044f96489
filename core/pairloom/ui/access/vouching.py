"""Whether the provider of single sign-on vouches for a visitor's address.

Some let people type any address into their own profile, so one that is merely stated is not enough.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pairloom.errors import InputError

PATIENCE_SECONDS = 10
CLAIMS = ("email_verified", "xms_edov")
"""The standard claim, and what Microsoft Entra sends in its place."""


def verdict(claims: Mapping[str, Any], access_token: str | None, metadata_url: str) -> bool | None:
    """None if the provider does not say. Raises InputError if it must be asked, and cannot be."""
    stated = _stated(claims)
    if stated is None and access_token:  # Okta leaves it out of the ID token
        profile = _profile(metadata_url, access_token)
        if all(profile.get(key) == claims.get(key) for key in ("sub", "email")):
            return _stated(profile)
    return stated


def _stated(claims: Mapping[str, Any]) -> bool | None:
    said = [str(claims[name]).lower() for name in CLAIMS if claims.get(name) is not None]
    return all(word in ("true", "1") for word in said) if said else None


@lru_cache(maxsize=1024)
def _profile(metadata_url: str, access_token: str) -> dict[str, Any]:
    """Remembered, since every page asks, and the token expires long before the sign-in does."""
    import httpx  # it comes with the oidc extra

    try:
        with httpx.Client(timeout=PATIENCE_SECONDS) as client:
            endpoint = client.get(metadata_url).raise_for_status().json().get("userinfo_endpoint")
            if not endpoint:
                return {}
            reply = client.get(endpoint, headers={"Authorization": f"Bearer {access_token}"})
            return reply.raise_for_status().json()
    except (httpx.HTTPError, ValueError) as error:
        raise InputError("Your address could not be confirmed. Sign in again.") from error
