"""Check attempts in two lanes, so that a notebook that hangs holds up only others that do."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace

from threadpoolctl import threadpool_limits

from autograder.grading.hints import hints_of
from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.record import check_queue
from autograder.record.attempts import read_kept
from autograder.record.check_queue import Stage, Ticket
from autograder.run.launcher import CannotStart, Launcher, Process
from autograder.run.opening import Opening
from autograder.serving.desk import Desk, current, log

QUICK_SECONDS = 20.0  # after which a notebook starts again in the slow lane
IDLE_SECONDS = 5
SPARE_POLL_SECONDS = 0.2


class Interruptible:
    """Starts one check's kernels, and can end them from another thread."""

    def __init__(self, launcher: Launcher) -> None:
        self.sandbox, self._launcher = launcher.sandbox, launcher
        self.openings = launcher.openings
        self.interrupted = self.timed_out = False
        self._kills: list[Callable[[], None]] = []

    def start(self, opening: Opening | None = None) -> Process:
        if self.interrupted:
            raise CannotStart("the check was interrupted.")
        process = self._launcher.start(opening)
        self._kills.append(process.kill)
        if self.interrupted:
            process.kill()
        return process

    def interrupt(self) -> None:
        self.interrupted = True
        for kill in list(self._kills):
            kill()

    @contextmanager
    def ending_after(self, seconds: float) -> Iterator[None]:
        timer = threading.Timer(seconds, self._time_out)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self.timed_out = True
        self.interrupt()


class Lanes:
    def __init__(self, desk: Desk, launcher: Launcher, jobs: int) -> None:
        self._desk, self._launcher = desk, launcher
        self._running: dict[Ticket, Interruptible] = {}
        self._spare: Interruptible | None = None
        self._stopped = False
        self._bells = [threading.Event() for _ in range(jobs + 1)]
        self._threads = [
            threading.Thread(target=self._work, args=[bell, number == jobs], daemon=True)
            for number, bell in enumerate(self._bells)
        ]
        for thread in self._threads:
            thread.start()

    def notify(self, attempts: Container[int]) -> None:
        """Start on an owner's new attempt, in place of any of theirs that is in the slow lane."""
        for ticket, kernels in list(self._running.items()):
            if ticket.attempt in attempts and ticket.stage == Stage.SLOW:
                kernels.interrupt()
        self._ring()

    def spare_kernels(self, until: float) -> Interruptible | None:
        """Wait for the quick lane to empty. Return kernels that its next check will end."""
        while not self._stopped and time.monotonic() < until:
            self._spare = kernels = Interruptible(self._launcher)
            if not self._desk.do(lambda desk: check_queue.is_busy(desk.book)).result():
                return kernels
            time.sleep(SPARE_POLL_SECONDS)
        return None

    def close(self) -> None:
        """What is unfinished stays in the queue."""
        self._stopped = True
        self._end_spare()
        for kernels in list(self._running.values()):
            kernels.interrupt()
        self._ring()
        for thread in self._threads:
            thread.join()

    def _end_spare(self) -> None:
        if self._spare:
            self._spare.interrupt()

    def _ring(self) -> None:
        for bell in self._bells:
            bell.set()

    def _work(self, bell: threading.Event, slow: bool) -> None:
        threadpool_limits(1, "openmp")
        while not self._stopped:
            bell.clear()
            try:
                if ticket := self._desk.do(lambda d: check_queue.take(d.book, slow=slow)).result():
                    self._finish(ticket, *self._check(ticket, slow))
                    continue
            except sqlite3.Error as error:
                log.error("The queue of checks cannot be read: %s", error)
            bell.wait(IDLE_SECONDS)

    def _finish(self, ticket: Ticket, stage: Stage | None, hints: str) -> None:
        """Keeps trying, since a ticket that stayed as running would block its student."""
        while stage and not self._stopped:
            try:
                self._desk.do(lambda d: check_queue.move(d.book, ticket, stage, hints)).result()
                break
            except sqlite3.Error as error:
                log.error("A check cannot be recorded yet: %s", error)
                threading.Event().wait(IDLE_SECONDS)
        self._ring()

    def _check(self, ticket: Ticket, slow: bool) -> tuple[Stage | None, str]:
        kernels = self._running[ticket] = Interruptible(self._launcher)
        if not slow:
            self._end_spare()
        try:
            if (record := self._desk.do(current, ticket.assignment).result()) is None:
                return Stage.FAULT, ""
            assignment, work = record.assignment, read_kept(record.course, ticket.folder)
            work = replace(work, variant=assignment.variant_of(ticket.student))
            checks = checks_of(assignment)
            with nullcontext() if slow else kernels.ending_after(QUICK_SECONDS):
                result = grade_submission(
                    assignment, checks, kernels, work, early=True, hints_only=True
                )
        except UserError as error:
            log.error("%s cannot be checked: %s", ticket.assignment, error)
            return Stage.FAULT, ""
        finally:
            del self._running[ticket]
        if kernels.interrupted:
            return None if slow else Stage.SLOW, ""
        if result.grader_fault:
            log.error("%s, %s: %s", ticket.assignment, ticket.student, result.problem)
        if result.problem:
            return Stage.FAULT, "" if result.grader_fault else result.problem
        return Stage.DONE, json.dumps(asdict(hints_of(assignment, result)))
