"""The LMS's services: its class list, its grade columns and their grades."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from autograder.course.folder import Course
from autograder.lti.addresses import below
from autograder.lti.fetching import Refused, Reply, fetch
from autograder.lti.keys import signed
from autograder.lti.messages import member_in
from autograder.lti.vocabulary import (
    READ_COLUMNS,
    READ_MEMBERS,
    READ_RESULTS,
    SEND_SCORES,
    at,
    number_at,
    text_at,
)
from autograder.model.errors import UserError
from autograder.record.accounts import Account
from autograder.record.lms import LmsCourse, Platform

MOST_PAGES = 2000
IMS = "application/vnd.ims."
ALLOWS = {
    READ_MEMBERS: "read the class list",
    READ_COLUMNS: "see its grade columns",
    READ_RESULTS: "read the grades",
    SEND_SCORES: "send grades",
}


@dataclass(frozen=True)
class Column:
    url: str
    label: str
    out_of: float
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Grade:
    score: float
    out_of: float


class Services:
    def __init__(self, course: Course, platform: Platform, bound: LmsCourse) -> None:
        self._course, self.platform, self._bound = course, platform, bound
        self._tokens: dict[str, str] = {}  # by scope. They are never stored

    def members(self) -> list[Account]:
        url, kind = self._bound.members_url, "lti-nrps.v2.membershipcontainer"
        listed = self._pages(url, READ_MEMBERS, kind, "members")
        return [one for member in listed if (one := member_in(self.platform, member)).id]

    def columns(self) -> list[Column]:
        return [
            Column(
                text_at(item, "id"),
                text_at(item, "label"),
                number_at(item, "scoreMaximum") or 0,
                (text_at(item, "tag"), text_at(item, "resourceId")),
            )
            for item in self._pages(
                self._bound.columns_url, READ_COLUMNS, "lis.v2.lineitemcontainer"
            )
        ]

    def grades(self, column: Column) -> dict[str, Grade]:
        """Return them by account. Moodle's score is always out of the column's maximum."""
        found = {}
        for one in self._pages(
            below(column.url, "results"), READ_RESULTS, "lis.v2.resultcontainer"
        ):
            if (score := number_at(one, "resultScore")) is not None:
                out_of = number_at(one, "resultMaximum") if self.platform.is_canvas else None
                found[text_at(one, "userId")] = Grade(score, out_of or column.out_of)
        return found

    def send(self, column: Column, score: dict[str, Any]) -> None:
        headers = {"Content-Type": f"{IMS}lis.v1.score+json"}
        self._ask(below(column.url, "scores"), SEND_SCORES, headers, json.dumps(score))

    def _pages(self, url: str, scope: str, kind: str, *keys: str) -> Iterator[Any]:
        """A list that is cut short raises an error, so that nobody is taken to be absent."""
        if not url:
            raise self._not_allowed(scope)
        seen = set[str]()
        while url:
            if url in seen or len(seen) == MOST_PAGES:
                raise UserError(f"{self.platform.name}'s list has pages without end.")
            seen.add(url)
            reply = self._ask(url, scope, {"Accept": f"{IMS}{kind}+json"})
            if not isinstance(items := at(reply.content, *keys), list):
                raise Refused(f"{self.platform.name} answered with something other than a list.")
            yield from items
            url = reply.next_page

    def _ask(self, url: str, scope: str, headers: dict[str, str], body: str | None = None) -> Reply:
        def with_token() -> Reply:
            bearer = {"Authorization": f"Bearer {self._token(scope)}"}
            return fetch(self.platform, url, headers | bearer, body)

        try:
            return with_token()
        except Refused as refusal:
            if refusal.status != 401:
                raise
        del self._tokens[scope]  # it has expired
        return with_token()

    def _token(self, scope: str) -> str:
        if scope not in self._tokens:
            self._tokens[scope] = self._new_token(scope)
        return self._tokens[scope]

    def _new_token(self, scope: str) -> str:
        platform = self.platform
        who = {"iss": platform.client_id, "sub": platform.client_id, "aud": platform.token_url}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": signed(self._course, who, 300),
            "scope": scope,
        }
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        try:
            answer = fetch(platform, platform.token_url, headers, urlencode(form)).content
        except Refused as refusal:
            if refusal.may_pass:
                raise
            if "scope" in str(refusal):
                raise self._not_allowed(scope) from None
            raise UserError(
                f"{refusal} So it does not accept clusterlab's key. Is the tool switched on, is "
                f"`serve` running, and can {platform.name} reach {platform.tool_url}/lti/keys?"
            ) from None
        token, granted = text_at(answer, "access_token"), at(answer, "scope")
        if granted is not None and scope not in str(granted).split():  # Moodle drops it silently
            raise self._not_allowed(scope)
        if not (token and token.isascii() and token.isprintable()):
            raise Refused(f"{platform.name} gave no access token.")
        return token

    def _not_allowed(self, scope: str) -> UserError:
        return UserError(
            f"{self.platform.name} does not let clusterlab {ALLOWS[scope]}. Switch that service on "
            "in the tool's settings, and open clusterlab from the course once more."
        )
