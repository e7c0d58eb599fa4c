"""One request to the LMS, within limits on time and size."""

import json
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from requests.utils import parse_header_links
from tornado import httpclient, httputil, iostream

from autograder.lti.addresses import origin_of, require_theirs
from autograder.lti.vocabulary import at, list_at, text_at
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.record.lms import Platform

LONGEST_SECONDS = 30
MOST_BYTES = 10 * MB


class Refused(UserError):
    """The LMS gave an error, or no answer. Then the status is 0."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status

    @property
    def may_pass(self) -> bool:
        """Moodle gives 409 for a second score within a second."""
        return self.status in (0, 408, 409, 429) or self.status >= 500


@dataclass(frozen=True)
class Reply:
    content: Any
    next_page: str


def fetch(platform: Platform, url: str, headers: dict[str, str], body: str | None = None) -> Reply:
    """Post the body, or else get the address. A redirect is not followed. This blocks."""
    request = httpclient.HTTPRequest(
        require_theirs(platform, url),
        "GET" if body is None else "POST",
        {"Accept": "application/json", "User-Agent": "clusterlab"} | headers,
        body,
        request_timeout=LONGEST_SECONDS,
        follow_redirects=False,
        decompress_response=False,
    )
    where = f"{platform.name} at {origin_of(url)}"  # the rest of an address may hold a token
    try:
        with closing(httpclient.HTTPClient(max_body_size=MOST_BYTES)) as client:
            response = client.fetch(request, raise_error=False)
    except (
        OSError,
        httpclient.HTTPError,
        httputil.HTTPInputError,
        iostream.StreamClosedError,
    ) as e:
        raise Refused(
            f"{where} gave no whole answer of up to {MOST_BYTES / MB:g} MB within "
            f"{LONGEST_SECONDS:g} seconds ({e})."
        ) from None
    try:
        content = json.loads(response.body)
    except (ValueError, RecursionError):
        content = None
    if response.code >= 300:
        secret = headers.get("Authorization", "").removeprefix("Bearer ")
        cause = _cause_in(content).replace(secret or "\0", "…")[:200].rstrip(".")
        said = f"{response.code}: {cause}" if cause else response.code
        raise Refused(f"{where} answered {said}.", response.code)
    links = parse_header_links(response.headers.get("Link", ""))
    return Reply(content, next((one["url"] for one in links if one.get("rel") == "next"), ""))


def _cause_in(content: Any) -> str:
    """Return the words of an error, in Canvas's, Moodle's or OAuth's form."""
    places = [content, at(content, "errors"), *list_at(content, "errors")]
    keys = "message", "error_description", "error", "reason"
    return next(filter(None, (text_at(place, key) for place in places for key in keys)), "")
