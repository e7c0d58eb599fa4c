"""The standard's names, and how values are read from the JSON that an LMS sends."""

from typing import Any

SPEC = "https://purl.imsglobal.org/spec"
CLAIM = f"{SPEC}/lti/claim/"
LINKING = f"{SPEC}/lti-dl/claim/"
GRADES_CLAIM = f"{SPEC}/lti-ags/claim/endpoint"
MEMBERS_CLAIM = f"{SPEC}/lti-nrps/claim/namesroleservice"
TOOL_CONFIGURATION = f"{SPEC}/lti-tool-configuration"
CANVAS = "https://canvas.instructure.com/lti/"
VERSION = "1.3.0"
OPENS, CHOOSES = "LtiResourceLinkRequest", "LtiDeepLinkingRequest"

READ_MEMBERS = f"{SPEC}/lti-nrps/scope/contextmembership.readonly"
READ_COLUMNS = f"{SPEC}/lti-ags/scope/lineitem.readonly"
READ_RESULTS = f"{SPEC}/lti-ags/scope/result.readonly"
SEND_SCORES = f"{SPEC}/lti-ags/scope/score"
SCOPES = (READ_MEMBERS, READ_COLUMNS, READ_RESULTS, SEND_SCORES)

LONGEST_TEXT = 8000  # an access token can be long


def at(value: Any, *keys: str) -> Any:
    """Return what lies under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    """Return the text there, or nothing. Moodle gives some ids as numbers."""
    found = at(value, *keys)
    text = str(found) if isinstance(found, str | int) else ""
    return text[:LONGEST_TEXT].encode(errors="replace").decode().strip()


def number_at(value: Any, key: str) -> float | None:
    found = at(value, key)
    return float(found) if isinstance(found, int | float) else None


def list_at(value: Any, *keys: str) -> list[Any]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []
