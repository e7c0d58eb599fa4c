"""A notebook while it runs: what checks fetch from it, and why something is not there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.checks.failures import Blocked, NotAttempted, Wrong
from autograder.course.notebook import ANSWERS, GRADED, Kind
from autograder.rebuild.assemble import Step
from autograder.rebuild.python import binds
from autograder.run.replies import CellRun, Raised
from autograder.run.session import Session, Stopped


@dataclass(frozen=True)
class Running:
    session: Session
    steps: Sequence[Step]
    runs: dict[int, CellRun] = field(default_factory=dict)  # by position in `steps`
    stops: dict[str, str] = field(default_factory=dict)  # names whose use hung or crashed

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


@dataclass(frozen=True)
class Asker:
    """The `Work` that the check of one test cell sees."""

    running: Running
    test: int
    finished: bool  # every cell has run, so an answer may be in any added cell

    def fetch(self, name: str) -> Any:
        return self._ask(name, "Reading", "fetch")

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return self._ask(name, "On a new input,", "call", args=list(args), kwargs=kwargs)

    def panels(self) -> Any:
        running = self.running
        numbers = running.cells_of(running.answers_to(self.test))
        if self.finished:
            numbers += [i for i, s in enumerate(running.steps) if not s.cell and i not in numbers]
        try:
            return running.session.ask("panels", numbers=numbers).get("value")
        except Stopped as stop:
            raise Wrong(f"Reading the figure {stop}.") from None

    def no_plot(self) -> Wrong:
        answers = self.running.answers_to(self.test)
        return self._why_missing(answers, "no plot was drawn", "Draw it with matplotlib or pandas.")

    def _ask(self, name: str, doing: str, action: str, **arguments: Any) -> Any:
        stops = self.running.stops
        if name not in stops:
            try:
                reply = self.running.session.ask(action, name=name, **arguments)
            except Stopped as stop:
                stops[name] = f"{doing} `{name}` {stop}."
            else:
                return self._value(name, doing, reply)
        raise Wrong(stops[name])

    def _value(self, name: str, doing: str, reply: dict[str, Any]) -> Any:
        if "value" in reply:
            return reply["value"]
        if "not_callable" in reply:
            raise Wrong(f"`{name}` should be a function, written with `def`, but it is a value.")
        own, owner = self.running.answers_to(self.test), self._owner(name.partition(".")[0])
        if error := reply["error"]:
            raise self._blame(error, owner or own, f"{doing} `{name}` raised {error}.")
        wrong = self._why_missing(owner or own, f"`{name}` is not defined", "Check its spelling.")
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

    def _why_missing(self, answers: list[int], what: str, advice: str) -> Wrong:
        running = self.running
        for position in running.cells_of(answers):
            step, run = running.steps[position], running.runs.get(position, CellRun())
            if run.stopped:
                return Wrong(f"{step.label} {run.stopped}, so {what}.")
            if run.error and not step.untouched:
                message = f"{step.label} stopped with {run.error}, so {what}."
                return self._blame(run.error, answers, message)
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
        if run and (run.error or run.stopped):
            return Blocked(f"{message} That name comes from an earlier answer, which did not run.")
        return Wrong(message, seen=str(error))
