"""Start a sign-in, and decide whether the LMS's answer to it can be believed."""

import secrets
import threading
import time
from contextlib import suppress
from typing import Any

import jwt
from tornado import httputil, web

from autograder.lti.fetching import fetch
from autograder.lti.keys import ALGORITHM
from autograder.lti.registration import ours
from autograder.lti.vocabulary import list_at, text_at
from autograder.model.errors import UserError
from autograder.record.lms import Platform

LOGIN_SECONDS = 600
CLOCK_SECONDS = 60  # by which the LMS's clock may differ
KEYS_SECONDS = 600  # for which its keys are kept
PAUSE_SECONDS = 10  # between two looks for a key that it does not have
AGAIN = "Go back to your course, and open it again."
CAUSES: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: f"The sign-in has expired. {AGAIN}",
    jwt.ImmatureSignatureError: "The sign-in is dated in the future. One server's clock is wrong.",
    jwt.InvalidAlgorithmError: f"The sign-in is not signed with {ALGORITHM}.",
    jwt.InvalidSignatureError: "The sign-in's signature is not the LMS's.",
    jwt.InvalidIssuerError: "The sign-in is from another issuer than the registered one.",
    jwt.InvalidAudienceError: "The sign-in is for another client id than the registered one.",
}


class Gate:
    """A state is a signed nonce, so a sign-in that nobody finishes takes no memory."""

    def __init__(self) -> None:
        self._secret = secrets.token_bytes(32)  # a restart ends all sign-ins that are under way
        self._used: dict[str, float] = {}
        self._keys: dict[str, jwt.PyJWK] = {}
        self._keys_url, self._keys_until, self._next_look = "", 0.0, 0.0
        self._for_keys, self._for_nonces = threading.Lock(), threading.Lock()

    def start(self, platform: Platform, asked: dict[str, str]) -> tuple[str, str]:
        """Return a new nonce, and the LMS's address to which the browser goes with it."""
        if asked.get("iss") != platform.issuer:
            raise UserError(
                f"This sign-in is from {asked.get('iss', '')[:100]!r}, and the registered "
                f"{platform.name} is {platform.issuer}. The instructor can see `clusterlab lti`."
            )
        if asked.get("client_id", platform.client_id) != platform.client_id:
            raise UserError(CAUSES[jwt.InvalidAudienceError])
        nonce = secrets.token_hex(16)
        query = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": platform.client_id,
            "redirect_uri": ours(platform, "launch"),
            "nonce": nonce,
            "state": web.create_signed_value(self._secret, "state", nonce).hex(),
        }
        hints = {name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked}
        return nonce, httputil.url_concat(platform.auth_url, query | hints)

    def claims_in(self, platform: Platform, token: str, state: str) -> dict[str, Any]:
        """Return what the LMS has signed. Each token is accepted once. This may block."""
        nonce = self._nonce_in(state)
        try:
            claims: dict[str, Any] = jwt.decode(
                token,
                self._key_for(platform, token),
                algorithms=[ALGORITHM],
                audience=platform.client_id,
                issuer=platform.issuer,
                leeway=CLOCK_SECONDS,
                options={"require": ["exp", "iat", "sub", "nonce"]},
            )
        except jwt.PyJWTError as error:
            raise UserError(CAUSES.get(type(error), "The sign-in cannot be read.")) from None
        is_shared = len(list_at(claims, "aud")) > 1
        if (is_shared or "azp" in claims) and claims.get("azp") != platform.client_id:
            raise UserError(CAUSES[jwt.InvalidAudienceError])
        if claims["nonce"] != nonce:
            raise UserError(f"The LMS has answered another sign-in than this one. {AGAIN}")
        self._use(nonce)
        return claims

    def _nonce_in(self, state: str) -> str:
        nonce, days = None, LOGIN_SECONDS / 86400
        with suppress(ValueError):
            nonce = web.decode_signed_value(
                self._secret, "state", bytes.fromhex(state), days, min_version=2
            )
        if not nonce:
            raise UserError(f"This sign-in did not start here, or took too long. {AGAIN}")
        return nonce.decode()

    def _use(self, nonce: str) -> None:
        with self._for_nonces:
            now = time.time()
            self._used = {old: until for old, until in self._used.items() if until > now}
            if nonce in self._used:
                raise UserError(f"This sign-in has been used already. {AGAIN}")
            self._used[nonce] = now + 2 * LOGIN_SECONDS

    def _key_for(self, platform: Platform, token: str) -> jwt.PyJWK:
        header = jwt.get_unverified_header(token)
        if header.get("alg") != ALGORITHM:
            raise jwt.InvalidAlgorithmError
        name = text_at(header, "kid")
        with self._for_keys:
            now = time.monotonic()
            if self._keys_url != platform.keys_url or now > self._keys_until:
                self._fetch_keys(platform)
            elif name not in self._keys and now > self._next_look:  # it may have a new one
                self._next_look = now + PAUSE_SECONDS
                self._fetch_keys(platform)
            if name not in self._keys:
                raise jwt.InvalidSignatureError
            return self._keys[name]

    def _fetch_keys(self, platform: Platform) -> None:
        listed = list_at(fetch(platform, platform.keys_url, {}).content, "keys")
        try:
            keys = jwt.PyJWKSet([key for key in listed if text_at(key, "kty") == "RSA"]).keys
        except (jwt.PyJWTError, ValueError, TypeError):
            raise UserError(f"{platform.name} has no RSA key at {platform.keys_url}.") from None
        self._keys = {key.key_id or "": key for key in keys}
        self._keys_url, self._keys_until = platform.keys_url, time.monotonic() + KEYS_SECONDS
