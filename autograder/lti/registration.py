"""Make the tool and the LMS known to each other, by hand or by dynamic registration."""

import json
import secrets
import time
from typing import Any
from urllib.parse import urlsplit

from autograder.lti.addresses import hosted_canvas, require_theirs
from autograder.lti.fetching import fetch
from autograder.lti.vocabulary import CANVAS, CHOOSES, OPENS, SCOPES, TOOL_CONFIGURATION, text_at
from autograder.model.errors import UserError
from autograder.record.lms import Kind, LmsCourse, Platform

NAME = "clusterlab"
INVITATION_DAYS = 7  # an administrator may have to do it
CANVAS_IDS = {"login": "$Canvas.user.loginId", "canvas_id": "$Canvas.user.id"}
# Each of Canvas's places for the tool, with its message and our page for it.
PLACEMENTS = {"assignment_selection": (CHOOSES, "choose"), "course_navigation": (OPENS, "launch")}
NAMELESS: dict[str, str] = {
    Kind.CANVAS: "Canvas sends no names. That is so when the tool's privacy level is “anonymous”, "
    "as it is by default. An administrator can set it to “public” in the developer key.",
    Kind.MOODLE: "Moodle sends no names. In the tool's privacy settings, set “Share launcher's "
    "name” to “Always”.",
}
ENDPOINTS = "authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint"


def ours(platform: Platform, page: str) -> str:
    return f"{platform.tool_url}/lti/{page}"


def invited(platform: Platform) -> Platform:
    until = time.time() + INVITATION_DAYS * 24 * 3600
    return platform._replace(invitation=secrets.token_hex(16), invited_until=until)


def is_invited(platform: Platform, secret: str) -> bool:
    is_open = bool(platform.invitation) and time.time() < platform.invited_until
    return is_open and secrets.compare_digest(secret.encode(), platform.invitation.encode())


def by_hand(platform: Platform, client_id: str, *, is_self_hosted: bool) -> Platform:
    """Return it registered. The LMS's own addresses follow from its site."""
    issuer = base = platform.sites.split()[0]
    paths = "mod/lti/auth.php", "mod/lti/token.php", "mod/lti/certs.php"
    if platform.is_canvas:
        paths = "api/lti/authorize_redirect", "login/oauth2/token", "api/lti/security/jwks"
        issuer, shared = hosted_canvas(base)  # a Canvas of one's own keeps that issuer too
        base = base if is_self_hosted else shared
    endpoints = (f"{base}/{path}" for path in paths)
    return Platform(*platform[:3], "", 0, issuer, client_id, *endpoints)


def dynamically(platform: Platform, configuration_url: str, token: str) -> Platform:
    """Return it registered, having sent the LMS our settings."""
    if not (token.isascii() and token.isprintable()):
        raise UserError("The registration token is not text.")
    bearer = {"Authorization": f"Bearer {token}"} if token else {}
    theirs = fetch(platform, configuration_url, bearer).content
    if not all(text_at(theirs, name) for name in ("issuer", *ENDPOINTS)):
        raise UserError(f"{platform.name} did not give its LTI settings.")
    *endpoints, register = (require_theirs(platform, text_at(theirs, name)) for name in ENDPOINTS)
    headers, body = bearer | {"Content-Type": "application/json"}, json.dumps(_settings(platform))
    answer = fetch(platform, register, headers, body).content
    if not (client_id := text_at(answer, "client_id")):
        raise UserError(f"{platform.name} did not give a client id.")
    return Platform(*platform[:3], "", 0, text_at(theirs, "issuer"), client_id, *endpoints)


def _settings(platform: Platform) -> dict[str, Any]:
    tool: dict[str, Any] = {
        "domain": urlsplit(platform.tool_url).netloc,
        "target_link_uri": ours(platform, "launch"),
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "messages": [{"type": CHOOSES, "target_link_uri": ours(platform, "choose")}],
    }
    if platform.is_canvas:
        tool[f"{CANVAS}privacy_level"], tool["custom_parameters"] = "public", CANVAS_IDS
        tool["messages"] = [
            {"type": kind, "target_link_uri": ours(platform, page), "placements": [place]}
            for place, (kind, page) in PLACEMENTS.items()
        ]
    return {
        "application_type": "web",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": NAME,
        "initiate_login_uri": ours(platform, "login"),
        "redirect_uris": [ours(platform, "launch")],
        "jwks_uri": ours(platform, "keys"),
        "scope": " ".join(SCOPES),
        TOOL_CONFIGURATION: tool,
    }


def faults_in(platform: Platform, course: LmsCourse) -> list[str]:
    """Return what a teacher's launches have shown to be wrong with the set-up."""
    faults = [] if course.teacher_name else [NAMELESS[platform.kind]]
    services = {"Names and Roles": course.members_url, "Assignment and Grade": course.columns_url}
    off = (name for name, url in services.items() if not url)
    advice = "Switch it on in the tool's settings, and open clusterlab from there again."
    return faults + [f"{platform.name} did not offer its {name} service. {advice}" for name in off]


def values_to_type(platform: Platform) -> list[tuple[str, str]]:
    """Return each field of the LMS's form for a new tool, with its value."""
    launch, login, keys = (ours(platform, page) for page in ("launch", "login", "keys"))
    if not platform.is_canvas:
        return [
            ("Tool URL", launch),
            ("LTI version", "LTI 1.3"),
            ("Public keyset", keys),
            ("Initiate login URL", login),
            ("Redirection URI(s)", launch),
            ("Supports Deep Linking", "ticked"),
            ("Content Selection URL", ours(platform, "choose")),
            ("Assignment and Grade Services", "use this service for grade sync"),
            ("Names and Role Provisioning", "use this service"),
            ("Share launcher's name, and email", "Always"),
            ("Accept grades from the tool", "Always"),
        ]
    return [
        ("Redirect URIs, and Target Link URI", launch),
        ("OpenID Connect Initiation Url", login),
        ("Public JWK URL", keys),
        ("LTI Advantage Services", "view assignment data, view submission data,"),
        ("", "create and update submission results, and retrieve user data"),
        ("Domain", urlsplit(platform.tool_url).netloc),
        ("Privacy Level", "Public"),
        ("Custom Fields", ", and on a new line ".join(map("=".join, CANVAS_IDS.items()))),
        *(
            (f"Placement: {place.replace('_', ' ')}", f"{kind} to {ours(platform, page)}")
            for place, (kind, page) in PLACEMENTS.items()
        ),
    ]
