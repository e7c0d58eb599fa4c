"""A notebook while it runs: what checks fetch from it, and why something is not there."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.checks.failures import Blocked, NotAttempted, Wrong
from autograder.course.notebook import ANSWERS, GRADED, Kind
from autograder.rebuild.assemble import Step
from autograder.rebuild.python import binds, names_in, returns_a_constant
from autograder.run import values
from autograder.run.replies import (
    CellRun,
    Raised,
    is_missing,
    read_routine,
    read_skipped,
    read_stamps,
    read_tables,
    read_work,
)
from autograder.run.session import Session, Stopped

# Of one notebook's replies, in bytes. Honest work needs a twentieth of this.
MOST_REMEMBERED = 256 * 2**20


@dataclass
class Asked:
    """What one test cell's check has asked of the notebook."""

    names: set[str] = field(default_factory=set)
    errors: list[Raised] = field(default_factory=list)  # met by its calls, or skipped in them
    fetched: dict[str, Any] = field(default_factory=dict)  # the variables, by name
    results: dict[str, Any] = field(default_factory=dict)  # the last of each function called
    requests: int = 0
    weight: int = 0  # of the replies, in bytes
    work: float = 0  # that the kernel has counted, in a rerun
    for_plot: bool = False
    found_no_plot: bool = False


@dataclass(frozen=True)
class Running:
    session: Session
    steps: Sequence[Step]
    runs: dict[int, CellRun] = field(default_factory=dict)  # by position in `steps`
    stops: dict[str, str] = field(default_factory=dict)  # names whose use hung or crashed
    replies: dict[int, dict[object, dict[str, Any]]] = field(default_factory=dict)  # by test
    weights: list[int] = field(default_factory=list)  # of those replies
    missing: list[tuple[str, dict[str, Any]]] = field(default_factory=list)  # requests
    unsurveyable: list[str] = field(default_factory=list)
    asked: defaultdict[int, Asked] = field(default_factory=lambda: defaultdict(Asked))  # by test

    def behind(self, error: Raised) -> Raised:
        """For a name that a skipped line would have set, that line's error says more."""
        causes = (run.unset.get(error.missing_name) for run in reversed(self.runs.values()))
        cause = next(filter(None, causes), error)
        return replace(cause, missing_name=error.missing_name)

    def answers_to(self, test: int) -> list[int]:
        """The answer cells since the last graded cell, or else those of the test before."""
        found: list[int] = []
        for position in reversed(range(test)):
            step = self.steps[position]
            if step.kind in GRADED and found:
                break
            if step.kind in ANSWERS and step.cell_type == "code":
                found.insert(0, position)
        return found

    def cells_of(self, answers: list[int]) -> list[int]:
        """The answer cells, and the added code around them up to the next answer."""
        if not answers:
            return []
        steps = self.steps
        start = max((i for i in range(answers[0]) if steps[i].kind in GRADED), default=-1)
        later = (i for i in range(answers[-1] + 1, len(steps)) if steps[i].kind in ANSWERS)
        heading = steps[answers[0]].heading
        return [
            i
            for i in range(start + 1, next(later, len(steps)))
            if i in answers
            or (not steps[i].cell and steps[i].cell_type == "code" and steps[i].heading == heading)
        ]

    def end_of_question(self, test: int) -> int:
        """The last cell of this test's question, which may be one that the student added."""
        end = test
        modelled = (self.steps[i].cell for i in self.answers_to(test))
        names = set().union(*(binds(cell.staff_source) for cell in modelled if cell))
        for position, step in enumerate(self.steps[test + 1 :], test + 1):
            if not step.cell:
                end = position
            elif step.kind is Kind.TEST and step.cell.check:
                continue
            elif step.cell_type != "code" or step.kind in (*ANSWERS, Kind.TEST):
                break
            elif step.kind is Kind.FREE and not step.untouched:
                end = position
            elif binds(step.source) & names:  # the course may put the right value there
                break
        return end


@dataclass(frozen=True)
class Asker:
    """The `Work` that the check of one test cell sees."""

    running: Running
    test: int
    finished: bool  # every cell has run, so what was missing may be in any added cell
    asked: Counter[bytes] = field(default_factory=Counter)

    def fetch(self, name: str) -> Any:
        value = self._named(name, "Reading", "fetch")["value"]
        self.running.asked[self.test].fetched[name] = value
        return value

    def call(
        self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any], routines: Sequence[str]
    ) -> tuple[Any, str]:
        arguments = {"args": list(args), "kwargs": kwargs, "routines": routines}
        results = self.running.asked[self.test].results
        results.setdefault(name, None)
        reply = self._named(name, "On a new input,", "call", **arguments)
        results[name] = reply["value"]
        return reply["value"], read_routine(reply)

    def ignores_an_argument(self, name: str) -> bool:
        running = self.running
        own = (running.steps[at].source for at in running.cells_of(running.answers_to(self.test)))
        if any(returns_a_constant(source, name) for source in own):
            return True
        return self._survey("ignores_an_argument", name=name).get("value") is True

    def may_use(self, name: str) -> bool:
        """Say whether the question's cells set or read this variable, or cannot be seen."""
        running = self.running
        cells = running.cells_of(running.answers_to(self.test))
        names = (set().union(*names_in(running.steps[at].source)) for at in cells)
        return not cells or any(name in used for used in names)

    def panels(self) -> Any:
        running = self.running
        running.asked[self.test].for_plot = True
        numbers = running.cells_of(running.answers_to(self.test))
        added = [i for i, step in enumerate(running.steps) if not step.cell]
        try:
            own = self._ask("panels", numbers=numbers)
            if not is_missing("panels", own):
                return own.get("value")
            if not self.finished:
                running.missing.append(("panels", {"numbers": added}))
                return []
            return self._ask("panels", numbers=added).get("value")
        except Stopped as stop:
            raise Wrong(f"Reading the figure {stop}.") from None

    def stamps(self, names: Sequence[str]) -> tuple[dict[str, Any], set[float]]:
        return read_stamps(self._survey("stamps", names=names))

    def tables(self, rows: int, axes: int) -> list[str]:
        return read_tables(self._survey("tables", rows=rows), axes)

    def no_plot(self) -> Wrong:
        self.running.asked[self.test].found_no_plot = True
        answers = self.running.answers_to(self.test)
        return self._why_missing(answers, "no plot was drawn", "Draw it with matplotlib or pandas.")

    def _ask(self, action: str, **arguments: Any) -> dict[str, Any]:
        """The question's first reply stands, unless it said that something was missing."""
        running = self.running
        request = hashlib.sha256(
            values.pack(arguments) if action == "call" else repr((action, arguments)).encode()
        ).digest()
        self.asked[request] += action == "call"  # a function may give another result next time
        kept, key = running.replies.setdefault(self.test, {}), (request, self.asked[request])
        if key in kept:
            return kept[key]
        reply = running.session.ask(action, **arguments)
        asked = running.asked[self.test]
        asked.requests += 1
        asked.weight += reply["weight"]
        asked.work = max(asked.work, read_work(reply))
        if is_missing(action, reply):
            running.missing.append((action, arguments))
        elif sum(running.weights) + reply["weight"] < MOST_REMEMBERED:
            running.weights.append(reply["weight"])
            kept[key] = reply
        return reply

    def _survey(self, action: str, **arguments: Any) -> dict[str, Any]:
        """A look around the notebook, which no mark needs. One that hangs is not tried again."""
        if not self.running.unsurveyable:
            try:
                return self._ask(action, **arguments)
            except Stopped:
                self.running.unsurveyable.append(action)
        return {}

    def _named(self, name: str, doing: str, action: str, **arguments: Any) -> dict[str, Any]:
        stops, asked = self.running.stops, self.running.asked[self.test]
        asked.names.add(name.partition(".")[0])
        if name not in stops:
            try:
                reply = self._ask(action, name=name, **arguments)
            except Stopped as stop:
                stops[name] = f"{doing} `{name}` {stop}."
            else:
                asked.errors += filter(None, [*read_skipped(reply), reply["error"]])
                return self._with_value(name, doing, reply)
        raise Wrong(stops[name])

    def _with_value(self, name: str, doing: str, reply: dict[str, Any]) -> dict[str, Any]:
        if "value" in reply:
            return reply
        if "not_callable" in reply:
            raise Wrong(f"`{name}` should be a function, written with `def`, but it is a value.")
        own, owner = self.running.answers_to(self.test), self._owner(name.partition(".")[0])
        if error := reply["error"]:
            error = self.running.behind(error)
            raise self._blame(error, owner or own, f"{doing} `{name}` raised {error}.")
        what, variable = f"`{name}` is not defined", name.partition(".")[0]
        wrong = self._why_missing(owner or own, what, "Check its spelling.", variable)
        if owner and not set(owner) & set(own):
            raise Blocked(f"This question needs an earlier answer. {wrong}")
        raise wrong

    def _owner(self, name: str) -> list[int]:
        """The last answer cell before this test whose model answer defines the name."""
        for position in reversed(range(self.test)):
            cell = self.running.steps[position].cell
            if cell and cell.kind is Kind.ANSWER and name in binds(cell.staff_source):
                return [position]
        return []

    def _why_missing(self, answers: list[int], what: str, advice: str, name: str = "") -> Wrong:
        running = self.running
        for position in running.cells_of(answers):
            step, run = running.steps[position], running.runs.get(position, CellRun())
            if run.stopped:
                return Wrong(f"{step.label} {run.stopped}, so {what}.")
            if run.error and not step.untouched:
                error = running.behind(run.error)
                return self._blame(error, answers, f"{step.label} stopped with {error}, so {what}.")
            if cause := run.unset.get(name) if name else next(iter(run.skipped), None):
                message = f"{step.label} has a line that failed here with {cause}, so {what}."
                return Wrong(message, seen=str(cause))
        return Wrong(f"{what[0].upper()}{what[1:]}. {advice}")

    def _blame(self, error: Raised, answers: list[int], message: str) -> Wrong:
        running = self.running
        if error.kind == "NotImplementedError":
            sources = (running.steps[i].source for i in running.cells_of(answers))
            if any("raise NotImplementedError" in source for source in sources):
                return NotAttempted("The line `raise NotImplementedError()` is still there.")
            return Blocked(f"{message} It calls an earlier function that is not written yet.")
        owner = self._owner(error.missing_name)
        run = running.runs.get(owner[0]) if owner and owner[0] not in answers else None
        if run and (run.error or run.stopped or error.missing_name in run.unset):
            return Blocked(f"{message} That name comes from an earlier answer, which did not run.")
        return Wrong(message, seen=str(error))
