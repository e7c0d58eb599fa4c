"""Who is who, by launch and by Names and Roles."""

import pytest
import requests

from tests.lti.campus import refusal
from tests.lti.lms import ASSISTANT, LEARNER, TESTER, Answer
from tests.support import status, submit, write

ROSTER = """username,student id,name,email
s1,0001,Student One,one@example.org
s2,0002,Student Two,two@example.org
s3,0003,Student Three,three@example.org
"""


@pytest.fixture
def listed(campus, course, cli):
    cli("roster", write(course / "class.csv", ROSTER))
    return campus


def students(cli):
    return [one["id"] for one in status(cli)["students"]]


def test_the_whole_list_is_read_and_a_leaver_keeps_their_work(campus, lms, cli, course):
    for number in range(120):
        lms.add(str(number), f"Student {number}", login=f"s{number}", number=f"s{number}")
    lms.add("a", "Assistant One", ASSISTANT if lms.is_canvas else lms.users["t"].roles)
    if lms.is_canvas:
        lms.add("test", "Test Student", TESTER)
    assert "120 students. New here: 120." in cli("lti", "roster")
    assert lms.requests["/members"] == (3 if lms.is_canvas else 1) and len(students(cli)) == 120
    submit(course, "s7")
    session = campus.launch("7").url
    lms.users["7"].is_enrolled = False
    lms.tokens.clear()
    assert "any of them: s7. Their work is kept" in cli("lti", "roster")
    assert status(cli)["ungraded"] == ["s7"] and not requests.get(session).ok
    lms.users["7"].is_enrolled = True
    assert "Student 7" in campus.launch("7").text and len(students(cli)) == 120


@pytest.mark.parametrize("lms", ["canvas"], indirect=True)
def test_a_list_that_is_cut_short_changes_nothing(campus, lms, cli):
    for number in range(60):
        lms.add(str(number), f"Student {number}")

    def fail_on_the_second_page(path, _):
        if path == "/members" and lms.requests[path] == 2:
            raise Answer(503)

    lms.before = fail_on_the_second_page
    assert "answered 503" in cli("lti", "roster", ok=False) and not students(cli)


def test_a_fixed_id_is_proof_and_a_name_or_an_address_is_not(listed, lms, cli):
    lms.add("1", "Student One", login="S1", email="other@example.org")
    lms.add("2", "Student Two", login="zz")
    lms.add("3", "Somebody Else", email="three@example.org")
    lms.add("4", "Newcomer Four", login="s4")
    assert "Student One" in listed.launch("1").text and "Newcomer" in listed.launch("4").text
    for user in "23":
        assert "must first confirm" in refusal(listed.launch(user))
    assert students(cli) == ["s1", "s2", "s3", "s4"]
    assert len(status(cli)["waiting to sign in"]) == 2 and "lti match" in status(cli)["next"]
    assert "s2 (Student Two, two@example.org)" in cli("lti", "match")
    assert "There is no student" in cli("lti", "match", "2=s2", "3=s9", ok=False)
    assert len(status(cli)["waiting to sign in"]) == 2
    cli("lti", "match", "Student Two = two@example.org", "3=new")
    assert "Student Two" in listed.launch("2").text and "Somebody Else" in listed.launch("3").text
    assert students(cli) == ["s1", "s2", "s3", "s4", "three"]


def test_an_id_number_is_proof_only_where_its_holder_cannot_edit_it(listed, lms, cli):
    lms.add("1", "Student One", number="0001")
    assert listed.launch("1").ok == lms.is_canvas
    cli("lti", "match", "--suggested")
    assert listed.launch("1").ok and students(cli) == ["s1", "s2", "s3"]


def test_two_accounts_never_become_one_student(listed, lms, cli):
    lms.add("9", "Student One", login="namesake", number="0009")
    lms.add("1", "Student One", login="s1", number="0001")
    lms.add("5", "Student Two")
    lms.add("6", "Student Two")
    lms.add("7", "Wrong Name", login="s3", number="0003")
    assert "3 accounts cannot get in" in cli("lti", "roster")
    assert len(students(cli)) == 4
    lms.users["7"].is_enrolled = False
    cli("lti", "roster")
    assert "2 accounts cannot get in" in cli("lti", "match", "--suggested")
    cli("lti", "match", "5=s2")
    session = listed.launch("5").url
    assert "5 is now nobody" in cli("lti", "match", "6=s2")
    assert not requests.get(session).ok and listed.launch("6").ok


def test_a_class_list_that_is_read_later_finds_the_same_students(campus, lms, cli, course):
    lms.add("1", "Student One", login="s1", number="0001", email="one@example.org")
    campus.launch("1")
    cli("roster", write(course / "class.csv", ROSTER))
    assert students(cli) == ["s1", "s2", "s3"]


def test_someone_who_comes_back_with_another_account_waits(listed, lms, cli):
    lms.add("1", "Student One", login="s1", number="0001")
    listed.launch("1")
    lms.add("1b", "Student One", login="again", email="one@example.org")
    assert "must first confirm" in refusal(listed.launch("1b"))
    assert "of their own already" in cli("lti", "match", "1=new", ok=False)
    lms.users["1"].is_enrolled = False
    cli("lti", "roster")
    cli("lti", "match", "--suggested")
    assert listed.launch("1b").ok and students(cli) == ["s1", "s2", "s3"]


def test_a_student_who_was_an_assistant_by_mistake_has_their_own_page(listed, lms):
    user = lms.add("1", "Student One", login="s1")
    listed.launch("1")
    user.roles = ASSISTANT
    as_staff, user.roles = listed.launch("1").url, LEARNER
    assert "Student One" in listed.launch("1").text and not requests.get(as_staff).ok


@pytest.mark.parametrize("lms", ["moodle"], indirect=True)
def test_a_teacher_who_looks_as_a_student_does_not_join_the_class(campus, lms, cli):
    lms.users["t"].roles = LEARNER
    lms.add_column()
    assert "Nothing that is handed in here is graded" in campus.launch(
        "t", column=0
    ).text and not students(cli)
