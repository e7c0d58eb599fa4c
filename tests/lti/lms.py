"""A stand-in Canvas or Moodle on loopback, with synthetic people.

lti1p3platform signs its launches and checks the tool's signatures. Its services keep the rules
of Canvas's scores controller, and of Moodle's gradebook and membership services.
"""

import functools
import html
import json
import secrets
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.registration import Registration

SPEC = "https://purl.imsglobal.org/spec"
CLAIM = f"{SPEC}/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
EXTENSION = "https://canvas.instructure.com/lti/submission"
LEARNER, TEACHER = [f"{ROLE}#Learner"], [f"{ROLE}#Instructor"]
ASSISTANT = [*TEACHER, f"{ROLE}/Instructor#TeachingAssistant"]
TESTER = [*LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]
PATHS = {
    "canvas": ("/api/lti/authorize_redirect", "/login/oauth2/token", "/api/lti/security/jwks"),
    "moodle": ("/mod/lti/auth.php", "/mod/lti/token.php", "/mod/lti/certs.php"),
}


@functools.cache
def key_pair(number):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(True, None).decode(), key.export_to_pem().decode()


class Config(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **_):
        return self._registration


class Message(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


@dataclass
class User:
    id: str
    name: str
    roles: list
    login: str = ""
    number: str = ""
    email: str = ""
    is_enrolled: bool = True


@dataclass
class Cell:
    """One student's place in a grade column."""

    score: float | None = None  # as the gradebook shows it
    result: tuple | None = None  # the score and the maximum, as the results service gives them
    updated: datetime | None = None
    submitted: datetime | None = None
    attempts: int = 0
    is_overridden: bool = False


@dataclass
class Column:
    label: str
    out_of: float
    tag: str
    url: str  # of the tool's link
    due: datetime | None = None
    is_published: bool = True
    most_attempts: int = 99
    cells: dict = field(default_factory=dict)


class Answer(Exception):
    def __init__(self, status, content="", **headers):
        self.status, self.content, self.headers = status, content, headers


class Lms:
    def __init__(self, kind):
        self.kind, self.is_canvas = kind, kind == "canvas"
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://localhost:{self.server.server_port}"  # another site than the tool's
        self.issuer = "https://canvas.instructure.com" if self.is_canvas else self.url
        self.client_id, self.deployment, self.context = "10001", "7:abc", "course-1"
        self.tool, self.key, self.is_anonymous, self.late_share = "", 0, False, 0
        self.users, self.columns, self.hints, self.tokens = {}, [], {}, {}
        self.requests, self.scores, self.scopes_off, self.settings = Counter(), [], set(), None
        self.before = self.after = lambda path, body: None  # a test's faults go here
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def add(self, user_id, name, roles=LEARNER, **ids):
        self.users[user_id] = User(user_id, name, roles, **ids)
        return self.users[user_id]

    def add_column(self, label="mini", out_of=10, tag="mini", **more):
        url = f"{self.tool}/lti/launch?assignment={tag}"
        self.columns.append(Column(label, out_of, tag, url, **more))
        return self.columns[-1]

    def teacher_gives(self, user_id, score, number=0):
        column = self.columns[number]
        cell = column.cells.setdefault(user_id, Cell())
        cell.score, cell.is_overridden = score, not self.is_canvas
        cell.result = None if score is None else (score, column.out_of)

    def gradebook(self, number=0):
        cells = self.columns[number].cells
        return {user: cell.score for user, cell in cells.items() if cell.score is not None}

    def login(self, user_id, page="launch", column=None, **claims):
        """Return what the LMS posts to the tool's login address. The hint works once."""
        target = f"{self.tool}/lti/{page}" if column is None else self.columns[column].url
        self.hints[hint := secrets.token_hex(8)] = user_id, target, column, claims
        asked = {"iss": self.issuer, "client_id": self.client_id, "target_link_uri": target}
        return asked | {"login_hint": user_id, "lti_message_hint": hint}

    def registration(self):
        private, public = key_pair(self.key)
        made = Registration().set_iss(self.issuer).set_client_id(self.client_id)
        made.set_deployment_id(self.deployment).set_tool_key_set_url(f"{self.tool}/lti/keys")
        made.set_deeplink_launch_url(f"{self.tool}/lti/choose")
        return made.set_platform_private_key(private).set_platform_public_key(public)

    def authorise(self, query):
        """Return the form that goes back to the tool."""
        assert query["redirect_uri"] == f"{self.tool}/lti/launch" and query["prompt"] == "none"
        user_id, target, column, claims = self.hints.pop(query["lti_message_hint"])
        assert query["login_hint"] == user_id
        user, config = self.users[user_id], Config(registration=self.registration())
        message = Message(SimpleNamespace(get_data=query), config).set_launch_url(target)
        details = self._details(user)
        message.set_user_data(user.id, user.roles, details.get("name"), details.get("email"))
        message.set_launch_context_claim(self.context, context_title="Clusters <b>101</b>")
        message.set_resource_link_claim("link-1")
        message.set_nrps(f"{self.url}/members")
        own = None if column is None else self._column_url(column)
        message.set_ags(f"{self.url}/lineitems{self._type}", own)
        if target.endswith("/choose"):
            message.set_dl(f"{self.url}/chosen", extra_data="opaque data")
        if self.is_canvas:
            login = "$Canvas.user.loginId" if self.is_anonymous or not user.login else user.login
            message.set_custom_parameters_claim({"login": login, "canvas_id": f"9{user.id}"})
        else:
            message.set_extra_claims({f"{CLAIM}ext": {"user_username": details.get("login", "")}})
        message.set_extra_claims({f"{CLAIM}lis": {"person_sourcedid": details.get("number", "")}})
        message.set_extra_claims(claims)
        return message.lti_launch()

    @property
    def _type(self):
        return "" if self.is_canvas else "?type_id=3"

    def _column_url(self, number):
        return f"{self.url}/lineitems/{number}/lineitem{self._type}"

    def _details(self, user):
        return {} if self.is_anonymous else vars(user)

    def _route(self, path, query, body, headers):
        auth, token, keys = PATHS[self.kind]
        if path == "/course":
            form = self.login(query.pop("user"), **{k: int(v) if k == "column" else v for k, v in query.items()})  # fmt: skip
            frame = '<iframe name="tool" title="Tool" width="900" height="500"></iframe>'
            return frame + _posting(f"{self.tool}/lti/login", form, "tool")
        if path == auth:
            form = self.authorise(query)
            return _posting(form.pop("launch_url"), form, "_self")
        if path == keys:
            return Config(registration=self.registration()).get_jwks()
        if path == token:
            return self._token(dict(parse_qsl(body)))
        if path == "/chosen":
            return self._chosen(dict(parse_qsl(body)))
        if path in ("/openid", "/register"):
            return self._register(path, body, headers)
        return self._service(path, query, body, headers)

    def _register(self, path, body, headers):
        if headers["Authorization"] != "Bearer registration-token":
            raise Answer(401)
        if path == "/register":
            self.settings = json.loads(body)
            return self.settings | {"client_id": self.client_id}
        names = "authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint"
        urls = (self.url + path for path in (*PATHS[self.kind], "/register"))
        return {"issuer": self.issuer, **dict(zip(names, urls, strict=True))}

    def _chosen(self, form):
        config = Config(registration=self.registration())
        claims = config.tool_validate_and_decode(form["JWT"])
        assert (claims["iss"], claims["aud"]) == (self.client_id, self.issuer)
        assert claims[f"{SPEC}/lti-dl/claim/data"] == "opaque data"
        assert claims[f"{CLAIM}deployment_id"] == self.deployment
        for item in config.validate_deeplinking_resp(form):
            made = item["lineItem"]
            self.columns.append(
                Column(made["label"], made["scoreMaximum"], made["tag"], item["url"])
            )
        return "<p>Added to the course</p>"

    def _token(self, form):
        try:
            config = Config(registration=self.registration())
            claims = config.tool_validate_and_decode(form["client_assertion"])
        except Exception:
            raise Answer(401, {"error": "invalid_client"}) from None
        if (claims["aud"], claims["sub"]) != (self.url + PATHS[self.kind][1], self.client_id):
            raise Answer(400, {"error": "invalid_request"})
        asked = form["scope"].split()
        scopes = [scope for scope in asked if scope.rpartition("/")[2] not in self.scopes_off]
        if self.is_canvas and scopes != asked:
            raise Answer(400, {"error": "invalid_scope"})
        self.tokens[token := f"token-{secrets.token_hex(8)}"] = scopes
        return {"access_token": token, "scope": " ".join(scopes), "expires_in": 3600}

    def _service(self, path, query, body, headers):
        needed = {"members": "contextmembership.readonly", "lineitems": "lineitem.readonly"}
        needed |= {"results": "result.readonly", "scores": "score"}
        if (last := path.rpartition("/")[2]) not in needed:
            raise Answer(404)
        granted = self.tokens.get(headers.get("Authorization", "").removeprefix("Bearer "), [])
        if not any(scope.endswith(f"/{needed[last]}") for scope in granted):
            raise Answer(401, {"errors": {"message": "Invalid access token"}})
        if last == "members":
            members = [self._member(user) for user in self.users.values() if user.is_enrolled]
            raise self._page(path, query, members, lambda page: {"members": page})
        if not self.is_canvas and query.get("type_id") != "3":
            raise Answer(400)
        if last == "lineitems":
            items = [
                {
                    "id": self._column_url(n),
                    "label": c.label,
                    "scoreMaximum": c.out_of,
                    "tag": c.tag,
                }
                for n, c in enumerate(self.columns)
            ]
            raise self._page(path, query, items, list)
        column = self.columns[int(path.split("/")[2])]
        if last == "results":
            results = [
                {"userId": user} | dict(zip(("resultScore", "resultMaximum"), cell.result or (), strict=False))
                for user, cell in column.cells.items()
            ]  # fmt: skip
            raise self._page(path, query, results, list)
        assert headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        self.scores.append(score := json.loads(body))
        (self._canvas_score if self.is_canvas else self._moodle_score)(column, score)
        return {}

    def _member(self, user):
        details = self._details(user)
        roles = user.roles if self.is_canvas else [r.rpartition("#")[2] for r in user.roles[:1]]
        member = {"user_id": user.id, "status": "Active", "roles": roles}
        member |= {"name": details.get("name"), "email": details.get("email")}
        member |= {"lis_person_sourcedid": details.get("number")}
        return member if self.is_canvas else member | {"ext_user_username": details.get("login")}

    def _page(self, path, query, items, wrap):
        size = int(query.get("limit", 50 if self.is_canvas else 10**6))
        start = int(query.get("from", 0))
        following = f"{self.url}{path}?{urlencode(query | {'from': start + size})}"
        links = [f'<{self.url}{path}>; rel="first"', f'<{following}>; rel="next"']
        link = ",".join(links[: 1 + (start + size < len(items))])
        return Answer(200, wrap(items[start : start + size]), Link=link)

    def _is_student(self, user_id):
        user = self.users.get(user_id)
        return user and user.is_enrolled and LEARNER[0] in user.roles

    def _canvas_score(self, column, score):
        def refuse(status, message):
            raise Answer(status, {"errors": {"message": message}})

        flags, stamp = score.get(EXTENSION, {}), datetime.fromisoformat(score["timestamp"])
        if not self._is_student(score["userId"]):
            refuse(422, "User not found in course or is not a student")
        cell, is_new = column.cells.setdefault(score["userId"], Cell()), flags.get("new_submission", True)  # fmt: skip
        said = score.get("submission", {}).get("submittedAt") or flags.get("submitted_at")
        submitted = datetime.fromisoformat(said) if said else datetime.now(UTC)
        if (cell.updated and stamp < cell.updated) or submitted > stamp + timedelta(minutes=1):
            refuse(400, "Provided timestamp is not valid")
        if "scoreGiven" in score and "scoreMaximum" not in score:
            refuse(422, "ScoreMaximum not supplied when ScoreGiven present.")
        if not column.is_published:
            refuse(422, "This assignment is still unpublished")
        if is_new and cell.attempts >= column.most_attempts:
            refuse(422, "The maximum number of allowed attempts has been reached")
        if is_new:
            cell.attempts, cell.submitted = cell.attempts + 1, submitted
        cell.updated = stamp
        if "scoreGiven" not in score or score["gradingProgress"] not in (
            "FullyGraded",
            "PendingManual",
        ):
            cell.score, cell.result = cell.score if flags.get("preserve_score") else None, None
            return
        cell.result = score["scoreGiven"], score["scoreMaximum"]
        if not (flags.get("prioritize_non_tool_grade") and cell.score is not None):
            is_late = column.due and cell.submitted and cell.submitted > column.due
            share = score["scoreGiven"] / score["scoreMaximum"] - (
                self.late_share if is_late else 0
            )
            cell.score = round(share * column.out_of, 4)

    def _moodle_score(self, column, score):
        if not self._is_student(score["userId"]):
            raise Answer(400)
        cell = column.cells.setdefault(score["userId"], Cell())
        stamp = datetime.fromisoformat(score["timestamp"]).replace(microsecond=0)
        if cell.updated and stamp <= cell.updated:
            raise Answer(409)
        cell.updated = stamp
        if cell.is_overridden:
            return
        cell.score = cell.result = None
        if "scoreGiven" in score and score["gradingProgress"] == "FullyGraded":
            share = min(score["scoreGiven"] / score.get("scoreMaximum", 1), 1)
            cell.score = round(share * column.out_of, 4)
            cell.result = cell.score, column.out_of

    def _handler(self):
        lms = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                lms.requests[url.path] += 1
                try:
                    lms.before(url.path, body)
                    content = lms._route(url.path, dict(parse_qsl(url.query)), body, self.headers)
                    lms.after(url.path, body)
                    answer = Answer(200, content)
                except Answer as raised:
                    answer = raised
                is_page = isinstance(answer.content, str)
                content = (answer.content if is_page else json.dumps(answer.content)).encode()
                self.send_response(answer.status)
                self.send_header("Content-Type", "text/html" if is_page else "application/json")
                self.send_header("Content-Length", str(len(content)))
                for name, value in answer.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                time.sleep(float(answer.headers.get("Stall", 0)))
                try:  # noqa: SIM105
                    self.wfile.write(content)
                except OSError:
                    pass  # the tool has given up

            do_GET = do_POST

            def log_message(self, *_):
                pass

        return Handler


def _posting(url, form, target):
    fields = "".join(
        f'<input type="hidden" name="{name}" value="{html.escape(value)}">'
        for name, value in form.items()
    )
    page = f'<form method="post" action="{url}" target="{target}">{fields}</form>'
    return f"{page}<script>document.forms[0].submit()</script>"
