"""Judge practice notebooks, one at a time and only while no hand-in is being checked.

Practice is never marked, so nothing of it is stored.
"""

import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.grading.hints import Hints, hints_of
from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.record.check_queue import today
from autograder.serving.desk import log
from autograder.serving.lanes import QUICK_SECONDS, Lanes

LONGEST_WAIT = 40  # seconds. With the run, that is less than a proxy usually waits for an answer
BUSY = "The server is busy with hand-ins, which come first. This did not count, so try again soon."
TOO_SLOW = f"It takes over {QUICK_SECONDS:g} seconds. Look for a loop that never ends."
FAULT = "The check failed on our side. This did not count, so try again."
ONE_AT_A_TIME = "Your last practice notebook is still being judged. Wait for it."


class Practice:
    def __init__(self, course: Course, lanes: Lanes) -> None:
        self._course, self._lanes = course, lanes
        self._used = Counter[tuple[str, str, str]]()  # by student, assignment and day
        self._running: dict[str, Future[Hints]] = {}
        self._thread = ThreadPoolExecutor(1, initializer=threadpool_limits, initargs=(1, "openmp"))

    def left(self, student: str, assignment_id: str) -> int:
        used = self._used[student, assignment_id, today(self._course)]
        return max(int(self._course.practice_per_day) - used, 0)

    def start(self, assignment: Assignment, work: Submission) -> Future[Hints]:
        if not self.left(work.student, assignment.id):
            raise UserError("You have no practice checks left today.")
        if work.student in self._running and not self._running[work.student].done():
            raise UserError(ONE_AT_A_TIME)
        until = time.monotonic() + LONGEST_WAIT
        self._running[work.student] = self._thread.submit(self._judge, assignment, work, until)
        return self._running[work.student]

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _judge(self, assignment: Assignment, work: Submission, until: float) -> Hints:
        result = self._between_checks(assignment, work, until)
        if result and result.grader_fault:
            log.error("%s, practice: %s", assignment.id, result.problem)
            raise UserError(FAULT)
        if result and result.problem:
            raise UserError(result.problem)
        self._used[work.student, assignment.id, today(self._course)] += 1
        if result is None:
            raise UserError(TOO_SLOW)
        return hints_of(assignment, result, is_practice=True)

    def _between_checks(
        self, assignment: Assignment, work: Submission, until: float
    ) -> Result | None:
        """Return the result, or None if it is too slow. A hand-in makes it start again."""
        checks = checks_of(assignment)
        while kernels := self._lanes.spare_kernels(until):
            with kernels.ending_after(QUICK_SECONDS):
                result = grade_submission(
                    assignment, checks, kernels, work, hints_only=True, is_practice=True
                )
            if kernels.timed_out:
                return None
            if not kernels.interrupted:
                return result
        raise UserError(BUSY)
