"""One notebook's kernel, as the judge sees it. This is the seam between judging and running."""

import contextlib
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

from autograder.model.limits import MB
from autograder.run import values
from autograder.run.launcher import CannotStart, Kernels, Process
from autograder.run.opening import Opening
from autograder.run.replies import CellRun, exhausted, read_cell_run, read_error, size_of
from autograder.run.watch import Seconds, Watch

T = TypeVar("T")

MAX_RESTARTS = 20
SHORTEST_TURN = 0.01  # as a share of a cell's limits


class Stopped(Exception):
    """The student's code never finished. The text follows "The cell ..."."""


@dataclass(frozen=True)
class Request:
    """What the kernel needs in order to run a cell, and to run it again after a restart."""

    number: int
    source: str
    forgiving: bool
    keeps: list[str] | None = None


class Session:
    """After a crash or a hang, the next request restarts the kernel and replays the good cells."""

    def __init__(
        self,
        launcher: Kernels,
        files: Mapping[str, bytes],
        released: list[str],
        seed: int,
        *,
        opening: Sequence[tuple[int, str]] = (),
        release: str = "",
        is_seen: bool = True,
    ) -> None:
        """`opening` has the cells that it will run first, if a whole class may share their run.

        `release` names the notebook that they are from, if its variants give them other numbers.
        Unless it `is_seen`, no output is made or kept.
        """
        self._launcher, self._limits = launcher, launcher.sandbox.limits
        self._start: dict[str, Any] = {"files": files, "released": released, "seed": seed}
        self._live: tuple[Process, Watch] | None = None
        self._finished: list[Request] = []
        self._starts, self._most_starts = 0, MAX_RESTARTS + 1
        self._left = Seconds(self._limits.notebook_cpu_seconds, self._limits.notebook_wall_seconds)
        self._deadline = math.inf
        self._is_seen = is_seen
        self._room = int(self._limits.notebook_output_mb * MB)
        self._cell_room = int(self._limits.cell_output_mb * MB)
        given, cells = tuple(files.items()), tuple(opening)
        family = (release, len(cells)) if release else (given, cells)
        self._opening = Opening(given, seed, cells, self._cell_room, family)
        self._opened: dict[int, dict[str, Any]] = {}  # the replies that the kernel started with
        self._to_prove = {number for number, _ in opening}

    def run(
        self, number: int, source: str, *, forgiving: bool = True, keeps: list[str] | None = None
    ) -> CellRun:
        """`forgiving` skips the statements that fail only because this is another machine.

        With `keeps`, the names that its question uses, a rerun can start from before this cell.
        """
        request = Request(number, source, forgiving, keeps)
        try:
            self._revive()
            run = self._run_cell(request, min(self._room, self._cell_room) if self._is_seen else 0)
        except Stopped as stop:
            return CellRun(stopped=str(stop))
        self._finished.append(request)
        self._room -= sum(map(size_of, run.outputs))
        if number in self._to_prove and not run.error:
            self._to_prove.remove(number)
            if not self._to_prove:
                self._launcher.openings.has_run_well(self._opening)
        return run if self._is_seen else replace(run, cut=False)

    def another(self) -> "Session":
        """Close this session, and return a new one that is unseen and has the time that is left."""
        self.close()
        other = Session(self._launcher, **self._start, is_seen=False)
        other._opening, other._left = self._opening, self._left
        return other

    def last_life(self, deadline: float = math.inf) -> None:
        """From now on the kernel is not restarted, and stops at this time of `time.monotonic`."""
        self._most_starts = max(self._starts + (not self._live), 1)
        self._deadline = min(self._deadline, deadline)

    @property
    def is_over(self) -> bool:
        return self.is_late or (not self._live and self._starts >= self._most_starts)

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def ask(self, action: str, **arguments: Any) -> dict[str, Any]:
        """The reply, with its "error" read and its "weight" in bytes. Raises `Stopped`."""
        self._revive()
        return self._exchange(action, arguments, lambda r: r | {"error": read_error(r)})

    def close(self) -> None:
        if self._live:
            (process, watch), self._live = self._live, None
            watch.close()
            process.close()

    def _run_cell(self, request: Request, room: int) -> CellRun:
        if request.number in self._opened:
            return read_cell_run(self._opened[request.number], room)
        arguments = asdict(request) | {"room": room}
        return self._exchange("run", arguments, lambda reply: read_cell_run(reply, room))

    def _revive(self) -> None:
        while not self._live:
            self._allowance()
            if self._starts >= self._most_starts:
                raise Stopped("was not run: the notebook had crashed the kernel too often")
            self._starts += 1
            process = self._launcher.start(self._opening)
            numbers = (number for number, _ in self._opening.cells)
            self._opened = dict(zip(numbers, process.opened, strict=False))
            self._live = process, Watch(process, self._launcher.sandbox)
            try:
                error = self._exchange("start", self._start, read_error, timed=False)
            except Stopped as stop:
                raise CannotStart(f"the kernel {stop} before any student code ran.") from None
            if error:
                raise CannotStart(f"the kernel could not be set up: {error}")
            for cell in list(self._finished):
                try:
                    self._run_cell(cell, room=0)
                except Stopped:
                    self._finished.remove(cell)
                    break

    def _allowance(self) -> Seconds:
        """At most half of what is left, so that no hang starves the questions after it."""
        cpu, wall = self._limits.cell_cpu_seconds, self._limits.cell_wall_seconds
        if self._left.cpu < cpu * SHORTEST_TURN or self._left.wall < wall * SHORTEST_TURN:
            raise Stopped("was not run: the notebook had used all its time")
        if self.is_late:
            raise Stopped("was not run: the time for reruns was over")
        wall = min(wall, self._left.wall / 2, self._deadline - time.monotonic())
        return Seconds(min(cpu, self._left.cpu / 2), wall)

    def _exchange(
        self,
        action: str,
        arguments: Mapping[str, Any],
        read: Callable[[dict[str, Any]], T],
        timed: bool = True,
    ) -> T:
        assert self._live
        process, watch = self._live
        request = values.pack((action, arguments))
        watch.begin(self._allowance() if timed else Seconds(60, 600))
        reason, results = "crashed the kernel", []
        try:
            with contextlib.suppress(EOFError, OSError):
                process.requests.write(request)
                process.requests.flush()
                reply, weight = values.receive_weighed(process.replies)
                if not isinstance(reply, dict):
                    raise values.BadMessage("not a reply")
                if not (reason := exhausted(read_error(reply))):
                    results.append(read(reply | {"weight": weight}))
        except values.BadMessage:
            reason = "broke the kernel's connection to the grader"
        finally:
            used = watch.end(was_a_cell=action == "run")
            self._left = Seconds(self._left.cpu - used.cpu, self._left.wall - used.wall)
        if results and not watch.breach:
            return results[0]
        self.close()
        if watch.failure:
            raise watch.failure
        raise Stopped(watch.breach or reason)
