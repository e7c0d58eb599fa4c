"""What Gradescope gives for work on an earlier release."""

import pytest

from autograder.course.folder import open_course
from autograder.gradescope.earlier_copy import on_what_they_had
from autograder.grading.hints import hints_of
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from tests.making.test_mending import add_spread
from tests.support import SUMMED, answered

BEFORE, AFTER = "2020-01-01T12:00:00-08:00", "2099-01-01T12:00:00-08:00"


def test_only_its_time_scales_it(course, cli, grade):
    old, blank = answered(course, SUMMED), answered(course, base={})
    add_spread(course)
    cli("release", "mini")
    with open_gradebook(opened := open_course(course)) as book:
        today = released_assignment(opened, book, "mini")

    def score(work, received):
        result = grade(work, assignment=today)
        final = on_what_they_had(today, result, hints_of(today, result), received)
        return final and final.earned

    assert score(old, BEFORE) == pytest.approx(4 / 6 * 8, abs=0.01)
    assert (score(blank, BEFORE), score(old, AFTER), score(answered(course), BEFORE)) == (
        0,
        None,
        6,
    )
