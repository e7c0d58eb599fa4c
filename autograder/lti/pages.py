"""The addresses under /lti/, to which the LMS sends browsers."""

import asyncio
from typing import Any
from urllib.parse import urlencode, urlsplit

from autograder.lti.addresses import origins_of, require_theirs
from autograder.lti.admitting import Offered, admit
from autograder.lti.gate import AGAIN, LOGIN_SECONDS, Gate
from autograder.lti.keys import public_key
from autograder.lti.linking import Choice, choice_of
from autograder.lti.messages import Launch, launch_in
from autograder.lti.registration import dynamically, is_invited, ours
from autograder.lti.vocabulary import text_at
from autograder.model.errors import UserError
from autograder.pages.render import render
from autograder.record.book import transaction
from autograder.record.lms import Platform, platform_of, save_platform
from autograder.serving.desk import Desk, current
from autograder.serving.web import OUR_FAULT, UNKNOWN, Private, Refusal

COOKIE = "__Host-lti-"  # and then a nonce. It ties a sign-in to the browser that started it
NOT_SET_UP = (
    "clusterlab is not registered with an LMS yet. The instructor can see `clusterlab lti`."
)
NOT_INVITED = (
    "Nobody has started this registration, or its address is used up. The instructor gets a new "
    "one from `clusterlab lti --register`."
)
NO_COOKIE = f"This browser did not start the sign-in, or refuses all cookies. {AGAIN}"


class LtiPage(Private):
    needs_registration = True

    def initialize(self, desk: Desk, gate: Gate) -> None:
        self.desk, self.gate, self.lms = desk, gate, ""

    async def prepare(self) -> None:
        platform = await self.at_desk(lambda desk: platform_of(desk.book))
        if not platform:
            raise Refusal(404, NOT_SET_UP)
        self.platform: Platform = platform
        self.lms = " ".join(origins_of(platform))
        if self.needs_registration and not platform.client_id:
            raise Refusal(404, NOT_SET_UP)

    def show(self, page: str, **values: Any) -> None:
        """The LMS may frame these pages, and no other of ours."""
        self.set_policy(self.lms)
        self.finish(render("lti.html", page=page, nonce=self.nonce, **values))

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        text = getattr(error, "text", UNKNOWN if status_code < 500 else OUR_FAULT)
        if isinstance(error, UserError):
            self.set_status(403)
            text = str(error)
        self.show("refusal", text=text)


class Keys(LtiPage):
    needs_registration = False

    async def get(self) -> None:
        self.write({"keys": [await asyncio.to_thread(public_key, self.desk.course)]})


class Register(LtiPage):
    needs_registration = False

    async def get(self, secret: str) -> None:
        if not is_invited(self.platform, secret):
            raise Refusal(403, NOT_INVITED)
        if not (url := self.get_argument("openid_configuration", "")):
            raise UserError(f"Give this address to {self.platform.name}, and not to a browser.")
        token = self.get_argument("registration_token", "")
        registered = await asyncio.to_thread(dynamically, self.platform, url, token)
        await self.at_desk(_register, secret, registered)
        self.show("registered", lms=self.platform.name)


def _register(desk: Desk, secret: str, registered: Platform) -> None:
    with transaction(desk.book):
        if not ((now := platform_of(desk.book)) and is_invited(now, secret)):
            raise Refusal(403, NOT_INVITED)
        save_platform(desk.book, registered)


class Login(LtiPage):
    def get(self) -> None:
        asked = {name: self.get_argument(name) for name in self.request.arguments}
        nonce, address = self.gate.start(self.platform, asked)
        is_in_window = "window" in asked or self.request.headers.get("Sec-Fetch-Dest") == "document"
        if is_in_window:
            how: dict[str, Any] = {"secure": True, "httponly": True, "samesite": "None"}
            self.set_cookie(COOKIE + nonce, "1", max_age=LOGIN_SECONDS, **how)
        elif not urlsplit(asked.get("target_link_uri", "")).path.endswith("/lti/choose"):
            # A frame may get no cookie. The LMS's hints work once, so they go on unused.
            again = f"{ours(self.platform, 'login')}?{urlencode(asked | {'window': '1'})}"
            return self.show("window", address=again)
        return self.redirect(address, status=303)

    post = get


class Launching(LtiPage):
    def get(self) -> None:
        raise UserError(f"Open this from your course in {self.platform.name}.")

    async def post(self) -> None:
        if error := self.get_argument("error_description", "") or self.get_argument("error", ""):
            raise UserError(f"{self.platform.name} did not sign you in: {error[:200]}. {AGAIN}")
        token, state = self.get_argument("id_token", ""), self.get_argument("state", "")
        claims = await asyncio.to_thread(self.gate.claims_in, self.platform, token, state)
        launch, cookie = launch_in(self.platform, claims), COOKIE + claims["nonce"]
        # Choosing starts no session and shows nobody's work, so it can do without the cookie.
        if launch.choosing is None and not self.get_cookie(cookie):
            raise UserError(NO_COOKIE)
        self.clear_cookie(cookie, secure=True, samesite="None")
        where = await self.at_desk(
            lambda desk: admit(desk.course, desk.book, self.platform, launch)
        )
        if isinstance(where, Offered):
            self.show("bind", offered=where, title=launch.course.title)
        elif launch.choosing is not None:
            back = require_theirs(self.platform, text_at(launch.choosing, "deep_link_return_url"))
            choices = await self.at_desk(_choices, self.platform, launch)
            self.show("choose", back=back, choices=choices)
        else:
            self.redirect(f"{self.platform.tool_url}/{where}", status=303)


def _choices(desk: Desk, platform: Platform, launch: Launch) -> list[Choice]:
    records = (current(desk, name) for name in desk.course.assignment_ids("release"))
    return [choice_of(platform, launch, record) for record in records if record]


def lti_routes(desk: Desk) -> list[Any]:
    pages = {"keys": Keys, "register/([^/]*)": Register, "login": Login}
    pages |= {"(?:launch|choose)": Launching}
    given = {"desk": desk, "gate": Gate()}
    return [(f"/lti/{path}", page, given) for path, page in pages.items()]
