"""What a launch says, once its signature is believed, and what a class list says of each member."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs

from autograder.lti.vocabulary import (
    CHOOSES,
    CLAIM,
    GRADES_CLAIM,
    LINKING,
    MEMBERS_CLAIM,
    OPENS,
    VERSION,
    at,
    list_at,
    text_at,
)
from autograder.model.errors import UserError
from autograder.record.accounts import Account, Role
from autograder.record.lms import LmsCourse, Platform

IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


@dataclass(frozen=True)
class Launch:
    account: Account
    course: LmsCourse
    assignment_id: str  # nothing for a link to the whole course
    column_url: str
    choosing: Any  # the LMS's settings for deep linking, if it asks for a choice of assignment


def launch_in(platform: Platform, claims: dict[str, Any]) -> Launch:
    kind = text_at(claims, f"{CLAIM}message_type")
    if kind not in (OPENS, CHOOSES) or text_at(claims, f"{CLAIM}version") != VERSION:
        raise UserError("This is not an LTI 1.3 link, or a choice of assignment.")
    context, deployment = at(claims, f"{CLAIM}context"), text_at(claims, f"{CLAIM}deployment_id")
    if not (text_at(context, "id") and deployment and text_at(claims, "sub")):
        raise UserError(f"Open clusterlab from within a course in {platform.name}.")
    custom = {name: text_at(claims, f"{CLAIM}custom", name) for name in ("login", "canvas_id")}
    # Canvas leaves a variable as it is when it may not fill it in.
    custom = {name: "" if text.startswith("$") else text for name, text in custom.items()}
    if not platform.is_canvas:
        custom = {"login": text_at(claims, f"{CLAIM}ext", "user_username"), "canvas_id": ""}
    account = _account(platform, claims, text_at(claims, "sub"), list_at(claims, f"{CLAIM}roles"))
    number = text_at(claims, f"{CLAIM}lis", "person_sourcedid")
    account = account._replace(
        login=custom["login"],
        canvas_id=custom["canvas_id"],
        number="" if number.startswith("$") else number,
    )
    course = LmsCourse(
        deployment,
        text_at(context, "id"),
        text_at(context, "title") or text_at(context, "label") or text_at(context, "id"),
        account.id,
        account.name,
        text_at(claims, MEMBERS_CLAIM, "context_memberships_url"),
        text_at(claims, GRADES_CLAIM, "lineitems"),
    )
    query = parse_qs(text_at(claims, f"{CLAIM}target_link_uri").partition("?")[2])
    choosing = (at(claims, f"{LINKING}deep_linking_settings") or {}) if kind == CHOOSES else None
    column = text_at(claims, GRADES_CLAIM, "lineitem")
    return Launch(account, course, query.get("assignment", [""])[0], column, choosing)


def member_in(platform: Platform, member: Any) -> Account:
    account = _account(platform, member, text_at(member, "user_id"), list_at(member, "roles"))
    return account._replace(
        login=text_at(member, "ext_user_username"),
        number=text_at(member, "lis_person_sourcedid"),
        has_left=text_at(member, "status") not in ("", "Active"),
    )


def _account(platform: Platform, said: Any, account_id: str, roles: list[Any]) -> Account:
    first, last = text_at(said, "given_name"), text_at(said, "family_name")
    if not last:
        first, _, last = (text_at(said, "name") or first).rpartition(" ")
    first, last = (" ".join(name.split())[:100] for name in (first, last))
    return Account(platform.issuer, account_id, _role(roles), first, last, text_at(said, "email"))


def _role(roles: list[Any]) -> Role:
    """Only roles in the course count. A bare word is one, as in Moodle's class list."""
    own = {str(role).removeprefix(f"{IN_COURSE}#") for role in roles}
    if f"{IN_COURSE}/Instructor#TeachingAssistant" in own or "TeachingAssistant" in own:
        return Role.ASSISTANT
    if "Instructor" in own:
        return Role.TEACHER
    if "Learner" in own:
        return Role.TESTER if TEST_USER in own else Role.STUDENT
    return Role.NONE
