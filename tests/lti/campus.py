"""A served course beside a stand-in LMS, and the steps of a sign-in as a browser takes them."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import requests

from tests.lti.lms import TEACHER, Lms
from tests.serving.site import words


@dataclass
class Campus:
    lms: Lms
    cli: object
    log: object

    def set_up(self, *options):
        where = "--url", self.lms.tool, "--lms", self.lms.kind, "--site", self.lms.url
        return self.cli("lti", *where, *options)

    def register(self):
        own_server = ["--self-hosted"] if self.lms.is_canvas else []
        self.set_up("--client-id", self.lms.client_id, *own_server)

    def bind(self):
        self.register()
        self.lms.add("t", "Teacher One", TEACHER)
        return self.cli("lti", "bind", re.search(r"lti bind (\w+)", self.launch("t").text)[1])

    def signed(self, user_id, *how, **claims):
        """Return the form that the LMS posts back, and the browser's cookie."""
        asked = self.lms.login(user_id, *how, **claims)
        headers = {"Sec-Fetch-Dest": "document"}
        reply = requests.post(
            f"{self.lms.tool}/lti/login", asked, headers=headers, allow_redirects=False
        )
        assert reply.status_code == 303, reply.text
        form = self.lms.authorise(dict(parse_qsl(urlsplit(reply.headers["Location"]).query)))
        return form, reply.headers["Set-Cookie"].partition(";")[0]

    def post(self, form, cookie):
        return requests.post(f"{self.lms.tool}/lti/launch", form, headers={"Cookie": cookie})

    def launch(self, user_id, *how, **claims):
        return self.post(*self.signed(user_id, *how, **claims))


def refusal(reply):
    assert reply.status_code in (403, 404) and not reply.history, reply.url
    return words(reply.text)
