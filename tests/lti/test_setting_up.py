"""Registering the tool, binding a course, and what stays secret."""

import io
import re
import stat
import time
import zipfile
from contextlib import closing

import pytest
import requests

from autograder.lti import addresses, fetching, registration
from autograder.record.lms import Platform
from tests.lti.campus import refusal
from tests.lti.lms import ASSISTANT, SPEC, TEACHER, Answer, Lms

one_lms = pytest.mark.parametrize("lms", ["moodle"], indirect=True)


def invitation(printed):
    return re.search(r"\S+/lti/register/\w+", printed)[0]


def register(address, lms, path="/openid"):
    asked = {"openid_configuration": lms.url + path, "registration_token": "registration-token"}
    return requests.get(address, asked)


def test_a_dynamic_registration_works_once_and_only_if_it_was_started(unbound, lms):
    assert "not registered" in refusal(register(f"{lms.tool}/lti/register/{'0' * 32}", lms))
    address = invitation(printed := unbound.set_up())
    assert f"{lms.tool}/lti/login" in printed and invitation(unbound.cli("lti")) == address
    for wrong in (address[:-1], address[:-32], address[:-1] + "ü"):
        assert "Nobody has started" in refusal(register(wrong, lms))
    assert not lms.requests
    assert "and not to a browser" in refusal(requests.get(address))
    reply = register(address, lms)
    assert "is registered" in reply.text
    assert f"frame-ancestors {lms.url};" in reply.headers["Content-Security-Policy"]
    tool = lms.settings[f"{SPEC}/lti-tool-configuration"]
    assert lms.settings["jwks_uri"] == f"{lms.tool}/lti/keys" and "name" in tool["claims"]
    assert ("public" in tool.values()) == lms.is_canvas
    assert "Nobody has started" in refusal(register(address, lms))
    lms.add("t", "Teacher One", TEACHER)
    assert "lti bind" in unbound.launch("t").text


@one_lms
def test_an_invitation_expires(unbound, lms, monkeypatch):
    monkeypatch.setattr(registration, "INVITATION_DAYS", 0.5 / 86400)
    address = invitation(unbound.set_up())
    time.sleep(0.5)
    assert "Nobody has started" in refusal(register(address, lms))


@one_lms
def test_no_address_is_requested_but_the_lms_s_own(unbound, lms, cli):
    address = invitation(unbound.set_up())
    with closing(Lms("moodle")) as other:
        assert "--also " + other.url in refusal(register(address, other))
        for answer, says in (
            (Answer(302, Location=f"{other.url}/openid"), "answered 302"),
            (Answer(200, other._register("/openid", "", {"Authorization": "Bearer registration-token"})), "--also"),
            (Answer(200, "<p>Log in</p>"), "did not give its LTI settings"),
        ):  # fmt: skip
            lms.before = lambda *_, answer=answer: throw(answer)
            assert says in refusal(register(address, lms))
        lms.before = lambda *_: None
        unbound.bind()
        page = Answer(200, {"members": []}, Link=f'<{other.url}/members>; rel="next"')
        lms.before = lambda path, _: path == "/members" and throw(page)
        assert "--also" in cli("lti", "roster", ok=False)
        assert not other.requests
        cli("lti", "--also", other.url)
        assert "401" in cli("lti", "roster", ok=False) and other.requests


def throw(answer):
    raise answer


@one_lms
def test_an_answer_that_is_too_slow_too_large_or_endless_is_given_up(campus, lms, cli, monkeypatch):
    monkeypatch.setattr(fetching, "LONGEST_SECONDS", 0.5)
    monkeypatch.setattr(fetching, "MOST_BYTES", 10_000)
    for answer, says in (
        (Answer(200, {"members": []}, Stall="2"), "no whole answer"),
        (Answer(200, {"members": ["x" * 20_000]}), "no whole answer"),
        (Answer(200, {"members": []}, Link=f'<{lms.url}/members>; rel="next"'), "without end"),
        (Answer(200, "<p>Down for maintenance</p>"), "other than a list"),
    ):
        lms.before = lambda path, _, answer=answer: path == "/members" and throw(answer)
        assert says in cli("lti", "roster", ok=False)


@pytest.mark.parametrize(
    "url",
    [
        "http://lms.example.edu/a",
        "https://lms.example.edu@other.example/",
        "https://lms.example.edu\\@other.example/",
        "https://lms.example.edu.other.example/",
        "https://lms.example.edu:8443/",
        "https://lms.example.edu/a\r\nHost: other.example",
        "file:///etc/passwd",
        "",
    ],
)
def test_an_address_that_only_looks_like_the_lms_s_is_not_its_own(url):
    ours = addresses.origins_of(Platform("", "moodle", "https://lms.example.edu/moodle"))
    assert addresses.origin_of("HTTPS://LMS.example.edu:443/a?b=c") in ours
    assert addresses.origin_of(url) not in ours


@pytest.mark.parametrize(
    ("typed", "site"),
    [
        (" My.Example.edu/courses/12?x=1 ", "https://my.example.edu"),
        ("https://my.example.edu/moodle/course/view.php?id=2", "https://my.example.edu/moodle"),
        ("https://login.example.edu/my/", "https://login.example.edu"),
        ("https://example.edu/my-moodle/", "https://example.edu/my-moodle"),
    ],
)
def test_the_site_is_found_in_the_address_of_one_of_its_pages(typed, site):
    assert addresses.site_in(typed) == site


def test_a_hosted_canvas_has_instructure_s_addresses():
    for site, stage in (("school.instructure.com", ""), ("school.beta.instructure.com", "beta.")):
        platform = Platform("https://lab.example.edu", "canvas", f"https://{site}")
        found = registration.by_hand(platform, "1", is_self_hosted=False)
        assert found.issuer == f"https://canvas.{stage}instructure.com"
        assert found.token_url == f"https://sso.{stage}canvaslms.com/login/oauth2/token"
        assert addresses.require_theirs(found, found.keys_url)


@one_lms
def test_only_the_instructor_s_code_binds_a_course_and_then_no_other_gets_in(unbound, lms, cli):
    def code():
        return re.search(r"lti bind (\w+)", unbound.launch("t").text)[1]

    unbound.register()
    for user, roles in (("1", None), ("a", ASSISTANT)):
        lms.add(user, "Somebody Early", *filter(None, [roles]))
        assert "not yet connected" in refusal(unbound.launch(user))
    lms.add("t", "Teacher One", TEACHER)
    assert "&lt;b&gt;101" in unbound.launch("t").text
    ours, lms.context = code(), "course-2"
    theirs = code()
    assert "not the latest code" in cli("lti", "bind", "00000000", ok=False)
    assert "Teacher One" in cli("lti", "bind", f" {ours.upper()} ")
    assert "another course" in refusal(unbound.launch("t"))
    assert "bound already" in cli("lti", "bind", theirs, ok=False)
    for change in (("--client-id", "2"), ("--site", "lms.example.edu"), ("--register",)):
        assert "lti unbind" in cli("lti", *change, ok=False)
    lms.context = "course-1"
    session = unbound.launch("t").url
    cli("lti", "unbind")
    assert not requests.get(session).ok and "No LMS course" in cli("lti", "roster", ok=False)


def test_a_wrong_set_up_is_named(unbound, lms, cli):
    lms.is_anonymous = True
    says = "anonymous" if lms.is_canvas else "Share launcher"
    assert says in unbound.bind() and says in cli("lti")
    lms.add("1", "Student One")
    assert says in refusal(unbound.launch("1")) and says in cli("lti", "roster", ok=False)
    lms.is_anonymous, lms.scopes_off = False, {"contextmembership.readonly"}
    assert unbound.launch("t").ok and says not in cli("lti")
    assert "does not let clusterlab read the class list" in cli("lti", "roster", ok=False)
    lms.tool += "/elsewhere"
    assert "/lti/keys?" in cli("lti", "roster", ok=False)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ([], "all three options"),
        (["--url", "http://lab.example.edu", "--lms", "Moodle", "--site", "a.example"], "HTTPS"),
        (["--url", "lab.example.edu", "--lms", "moodle", "--site", "a b.example"], "--site"),
        (["send", "mini"], "No LMS course"),
        (["--site", "a.example", "roster"], "without `roster`"),
    ],
)
def test_a_slip_in_the_options_is_named(course, cli, options, says):
    assert says in cli("lti", *options, ok=False)


@one_lms
def test_the_key_stays_in_the_course(campus, lms, cli, course, tmp_path):
    path = course / ".clusterlab/lti-key.pem"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    secret, public = path.read_bytes().splitlines()[5], requests.get(f"{lms.tool}/lti/keys")
    assert {*public.json()["keys"][0]} == {"kty", "n", "e", "kid", "alg", "use"}
    printed = cli("lti") + cli("lti", "roster")
    assert requests.get(f"{lms.tool}/lti/keys").text == public.text
    cli("gradescope", "mini")
    cli("init", tmp_path / "next", "--from", course)
    contents = [one.read_bytes() for one in (tmp_path / "next").rglob("*") if one.is_file()]
    contents += [*unzipped((course / "gradescope-mini.zip").read_bytes()), printed.encode()]
    contents.append((course / "gradebook.db").read_bytes())
    secrets = [secret, *(token.encode() for token in lms.tokens)]
    assert len(secrets) == 2 and not any(s in content for content in contents for s in secrets)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            inner = archive.read(name)
            yield from unzipped(inner) if zipfile.is_zipfile(io.BytesIO(inner)) else [inner]
