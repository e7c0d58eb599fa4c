"""Who gets in by a launch, as whom, and for how long."""

import time

import jwt
import pytest
import requests

from autograder.lti import gate
from autograder.record import links
from tests.lti.campus import refusal
from tests.lti.lms import ASSISTANT, CLAIM, LEARNER, ROLE, TEACHER, key_pair
from tests.serving.site import words
from tests.support import status

one_lms = pytest.mark.parametrize("lms", ["canvas"], indirect=True)


def test_a_student_lands_on_their_page_and_staff_on_theirs(campus, lms, cli):
    lms.add("1", "Student One", login="s1")
    lms.add_column()
    page = campus.launch("1", column=0)
    assert page.url.endswith("/mini/") and "Student One" in page.text
    assert "This is the page of Student One" in words(campus.launch("1").text)
    week = campus.launch("t", column=0)
    assert week.url.endswith("/mini/week") and 'id="release"' in week.text
    assert [one["id"] for one in status(cli)["students"]] == ["s1"]
    # A student's sign-in opens no staff page.
    token = page.url.split("/")[-3]
    assert "no such page" in refusal(requests.get(f"{lms.tool}/staff/{token}/mini/week"))
    assert "teaching staff can choose" in refusal(campus.launch("1", "choose"))


def test_no_other_teacher_becomes_the_instructor(campus, lms):
    """Moodle calls a non-editing teacher an instructor, and Canvas gives an assistant both roles."""
    lms.add("a", "Assistant One", ASSISTANT if lms.is_canvas else TEACHER)
    lms.add_column()
    week = campus.launch("a", column=0)
    assert "Only the instructor can release" in week.text
    reply = requests.post(week.url.replace("week", "run-release"), {"due": "none"})
    assert reply.status_code == 403
    lms.users["t"].roles = ASSISTANT
    assert "Only the instructor can release" in campus.launch("t", column=0).text


@one_lms
def test_only_roles_in_the_course_count(campus, lms):
    elsewhere = [
        "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor",
        "http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator",
    ]
    lms.add("1", "Student One", [*LEARNER, *elsewhere])
    assert "/staff/" not in campus.launch("1").url
    for roles in (elsewhere, [f"{ROLE}#Mentor"], [f"{ROLE}#ContentDeveloper"], []):
        lms.add("x", "Somebody Else", roles)
        assert "Only this course" in refusal(campus.launch("x"))


def resigned(form, key=0, algorithm="RS256", without="", **changes):
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | changes
    claims.pop(without, None)
    secret = {"RS256": key_pair(key)[0], "RS512": key_pair(key)[0], "HS256": "k" * 32}
    header = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
    return form | {"id_token": jwt.encode(claims, secret.get(algorithm), algorithm, header)}


FAULTS = {
    "signature": ({"key": 1}, "signature is not"),
    "no algorithm": ({"algorithm": "none"}, "not signed with RS256"),
    "a shared secret": ({"algorithm": "HS256"}, "not signed with RS256"),
    "another algorithm": ({"algorithm": "RS512"}, "not signed with RS256"),
    "issuer": ({"iss": "https://other.example"}, "another issuer"),
    "part of the issuer": ({"iss": "https://canvas"}, "another issuer"),
    "audience": ({"aud": "2"}, "another client id"),
    "authorised party": ({"aud": ["10001", "2"], "azp": "2"}, "another client id"),
    "deployment": ({f"{CLAIM}deployment_id": "8:def"}, "another deployment"),
    "course": ({f"{CLAIM}context": {"id": "course-2"}}, "another course"),
    "no course": ({f"{CLAIM}context": []}, "within a course"),
    "expired": ({"exp": 1}, "has expired"),
    "no expiry": ({"without": "exp"}, "cannot be read"),
    "from the future": ({"iat": 2**40}, "clock is wrong"),
    "nonce": ({"nonce": "other"}, "another sign-in"),
    "message": ({f"{CLAIM}message_type": "LtiSubmissionReviewRequest"}, "not an LTI 1.3 link"),
    "version": ({f"{CLAIM}version": "1.1"}, "not an LTI 1.3 link"),
}


@one_lms
def test_each_fault_in_a_teacher_s_launch_is_refused_with_its_cause(campus):
    form, cookie = campus.signed("t")
    assert campus.post(resigned(form), cookie).ok
    for name, (changes, says) in FAULTS.items():
        form, cookie = campus.signed("t")
        assert says in refusal(campus.post(resigned(form, **changes), cookie)), name


@one_lms
def test_a_launch_works_once_and_in_the_browser_that_started_it(campus, monkeypatch):
    (form, cookie), (other, other_cookie) = campus.signed("t"), campus.signed("t")
    for state in ("", "00", "ü", form["state"][:-2]):
        assert "did not start here" in refusal(campus.post(form | {"state": state}, cookie))
    assert "another sign-in" in refusal(campus.post(form | {"state": other["state"]}, cookie))
    for token in ("", "a.b.c", "ü"):
        assert "cannot be read" in refusal(campus.post(form | {"id_token": token}, cookie))
    assert campus.post(form, cookie).ok
    assert "used already" in refusal(campus.post(form, cookie))
    assert "did not start the sign-in" in refusal(campus.post(campus.signed("t")[0], cookie))
    monkeypatch.setattr(gate, "LOGIN_SECONDS", -1)
    assert "took too long" in refusal(campus.post(other, other_cookie))


@one_lms
def test_a_login_from_another_platform_goes_nowhere(campus, lms):
    for name, says in (("iss", "the registered Canvas is"), ("client_id", "another client id")):
        asked = lms.login("t") | {name: "http://127.0.0.1:9"}
        assert says in refusal(requests.get(f"{lms.tool}/lti/login", asked))


def test_a_new_key_is_fetched_and_a_stranger_cannot_have_it_fetched_often(campus, lms):
    def fetches():
        return sum(count for path, count in lms.requests.items() if path.endswith(("jwks", "certs.php")))  # fmt: skip

    old = campus.signed("t")
    lms.key = 1
    assert campus.launch("t").ok and fetches() == 2
    for _ in range(3):
        assert "signature is not" in refusal(campus.post(*old))
    assert fetches() == 2


@one_lms
def test_a_sign_in_expires_and_a_personal_link_does_not(campus, lms, cli, course, monkeypatch):
    lms.add("1", "Student One", login="s1")
    monkeypatch.setattr(links, "SESSION_SECONDS", 1.5)
    sessions = [campus.launch(user) for user in ("1", "t")]
    assert all(page.ok for page in sessions)
    cli("links", "--url", lms.tool)
    link = (course / "links.csv").read_text().split(",")[-1].strip()
    assert link.split("/")[-2] not in sessions[0].url + sessions[0].text
    time.sleep(1.5)
    assert all("sign-in has ended" in refusal(requests.get(page.url)) for page in sessions)
    assert "Student One" in requests.get(link).text


@one_lms
def test_an_assignment_that_is_not_out_is_named(campus, lms):
    lms.add("1", "Student One")
    lms.add_column(tag="../<i>later")
    assert "&lt;i&gt;later has not been released" in refusal(campus.launch("1", column=0))
    assert "Assignments" in campus.launch("t", column=0).text
