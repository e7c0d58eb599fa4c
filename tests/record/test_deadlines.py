from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.model.errors import UserError
from autograder.record.deadlines import parse_deadline
from tests.support import configure, exported, mark_in_formgrader, submit, write

MADRID = ZoneInfo("Europe/Madrid")


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2027-03-04 17:00", "2027-03-04 16:00"),
        ("2027-07-04T17:00", "2027-07-04 15:00"),
        ("2027/03/04", "2027-03-04 22:59"),
        ("4 March 2027 5pm", "2027-03-04 16:00"),
        ("Mar 4, 2027 00:00", "2027-03-03 23:00"),
        ("14/03/2027 17:00", "2027-03-14 16:00"),
        ("2027-03-04 17:00 -03:00", "2027-03-04 20:00"),
        ("2027-10-31 02:30", "2027-10-31 01:30"),
    ],
)
def test_a_deadline_is_read_in_the_course_zone(text, utc):
    assert parse_deadline(text, MADRID) == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("03/04/2027", "more than one day"),
        ("March 4", "more than one day"),
        ("Friday 17:00", "more than one day"),
        ("soon", "not a date"),
        ("2027-03-04 17:00 XYZ", "not a date"),
        ("2027-03-28 02:30", "clocks skip"),
    ],
)
def test_a_doubtful_deadline_is_refused(text, says):
    with pytest.raises(UserError, match=says):
        parse_deadline(text, MADRID)


def test_the_penalty_is_on_the_final_total_and_follows_the_deadline(course, cli):
    times = {
        "a": "04 16:00:59",
        "b": "04 16:15:00",
        "c": "04 16:16:00",
        "d": "05 16:01:00",
        "e": "30 00:00:00",
    }
    for student, time in times.items():
        write(submit(course, student).with_name("timestamp.txt"), f"2027-03-{time}.000000 UTC")
    assert "Due Thu 4 Mar 2027, 17:00 Europe/Madrid" in cli(
        "release", "mini", "--due", "2027-03-04 17:00"
    )
    cli("grade", "mini")
    for student in times:
        mark_in_formgrader(student, "why", 4)

    def column(name):
        return [row[name] for row in exported(cli).values()]

    assert (column("days_late"), column("total")) == (["0", "1", "1", "2", "26"], ["10"] * 5)
    configure(
        course, "c.Clusterlab.late_share_per_day = 0.1", "c.Clusterlab.late_grace_minutes = 15"
    )
    assert column("total") == ["10", "10", "9", "8", "0"]
    assert "30 Mar 2027, 23:59 Europe/Madrid" in cli("extend", "mini", "e", "2027-03-30")
    assert "before everyone's" in cli("extend", "mini", "a", "2027-03-01", ok=False)
    cli("release", "mini", "--due", "2027-03-05 17:00")
    assert column("total") == ["10"] * 5
    cli("extend", "mini", "e", "none")
    cli("feedback", "mini")
    assert (
        "100% of 10, which is 10 points, is taken off"
        in (course / "feedback/e/mini/mini.html").read_text()
    )
