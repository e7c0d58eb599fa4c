"""Deep linking: the signed answers with which a teacher puts an assignment into the LMS."""

import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from autograder.lti.keys import signed
from autograder.lti.messages import Launch
from autograder.lti.registration import ours
from autograder.lti.vocabulary import CLAIM, LINKING, VERSION, at
from autograder.record.deadlines import deadline
from autograder.record.lms import Platform
from autograder.record.released import Record

CHOOSING_SECONDS = 1800


@dataclass(frozen=True)
class Choice:
    id: str
    points: float
    answer: str  # which the browser takes to the LMS


def choice_of(platform: Platform, launch: Launch, record: Record) -> Choice:
    name, points = record.assignment.id, record.assignment.points
    link: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": name,
        "url": f"{ours(platform, 'launch')}?{urlencode({'assignment': name})}",
        "window": {"targetName": "_blank"},
    }
    if points:
        link["lineItem"] = {"scoreMaximum": points, "label": name, "tag": name, "resourceId": name}
    if due := deadline(record.book, name):
        link["submission"] = {"endDateTime": due.isoformat()}
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": secrets.token_hex(16),
        f"{CLAIM}deployment_id": launch.course.deployment,
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": VERSION,
        f"{LINKING}content_items": [link],
    }
    if (data := at(launch.choosing, "data")) is not None:
        claims[f"{LINKING}data"] = data
    return Choice(name, points, signed(record.course, claims, CHOOSING_SECONDS))
