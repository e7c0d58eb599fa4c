"""Try small edits of the model answer on each check that a notebook declares for itself."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checks import Asked, Function, Student, Wrong, same_partition
from autograder.checks.kinds.partitions import Clustering
from autograder.checks.memory import Memory
from autograder.checks.verdicts import Check, run_check
from autograder.course.assignment import Assignment, Notebook
from autograder.course.notebook import ANSWERS, Kind
from autograder.course.outline import own_cells
from autograder.judge.edits.code import Edit, code_of
from autograder.judge.edits.ranking import ranked_edits
from autograder.judge.edits.vocabulary import vocabulary_of
from autograder.judge.running import Asker, Running
from autograder.rebuild.assemble import Step
from autograder.rebuild.python import names_in
from autograder.run.launcher import Launcher
from autograder.run.replies import read_sorts
from autograder.run.session import Session, Stopped
from autograder.samples.simulate import MODEL, answer_in

MOST_EDITS = 80
WORK = 3000  # for one edit, as the kernel counts it. An endless loop ends there
SAME = 1e-9


@dataclass
class Tried:
    """The edits of one question's model answer that run, and change its result."""

    question: str
    caught: int = 0
    passing: list[str] = field(default_factory=list)  # each is described


def try_edits(
    assignment: Assignment, checks: Mapping[str, Check], launcher: Launcher
) -> Iterator[Tried]:
    for book in assignment.notebooks:
        for place in own_cells(book.cells).values():
            if (test := book.cells[place[-1]]).is_declared:
                files = assignment.files
                with closing(Session(launcher, files, list(files), 0, is_seen=False)) as session:
                    yield _Question(book, place, session, checks[test.id], files).tried()


@dataclass
class _Question:
    book: Notebook
    place: range
    session: Session
    check: Check
    files: Mapping[str, bytes]

    def __post_init__(self) -> None:
        self.steps = [
            Step(c, c.cell_type, answer_in(c, MODEL) if c.kind in ANSWERS else c.source, "", False)
            for c in self.book.cells[: self.place.stop]
        ]
        self.test = self.place[-1]
        self.answers = Running(self.session, self.steps).answers_to(self.test)
        self.asked = [
            v for v in self.check.values if isinstance(v, Asked) and v.check == self.check.id
        ]

    def tried(self) -> Tried:
        tried, seen = Tried(self.check.id), set[str]()
        model = {at: self.steps[at].source for at in self.answers}
        with suppress(Stopped):
            self._run_to_the_test(model)
            edits = self._edits(model)
            before = self._results(model)
            for edit in edits if before else ():
                text = edit.text_on(edit.code)
                if text in seen or len(seen) >= MOST_EDITS:
                    continue
                seen.add(text)
                after = self._results(model | {edit.code.position: text})
                if before and after and (change := self._change(before, after)) > SAME:
                    if not self._has_full_marks():
                        tried.caught += 1
                    elif not all(value.is_costly for value in self.asked):  # any good fit is right
                        tried.passing.append(_described(edit, change))
        return tried

    def _run_to_the_test(self, model: Mapping[int, str]) -> None:
        names = sorted(
            {name for code in model.values() for part in names_in(code) for name in part}
        )
        for at, step in enumerate(self.steps):
            if step.cell_type == "code" and step.kind is not Kind.TEST:
                self.session.run(at, step.source, keeps=names if at in self.answers[:1] else None)

    def _edits(self, model: Mapping[int, str]) -> list[Edit]:
        cells = [code for at, source in model.items() if (code := code_of(at, source))]
        asking = "\n".join(self.book.cells[at].text for at in self.place)
        whole = "\n".join(ast.unparse(code.tree) for code in cells)
        words = vocabulary_of(asking, whole, read_sorts(self.session.ask("survey")))
        return ranked_edits(cells, whole, words, (), [value.name for value in self.asked])

    def _student(self) -> Student:
        work = Asker(Running(self.session, self.steps), self.test, False)
        return Student(work, self.files, 0, Memory(frozenset([self.check.id]), self.check.values))

    def _results(self, cells: Mapping[int, str]) -> list[list[Any]] | None:
        """Return what each answer gives, or None if the cells or an answer fail."""
        again = {"start": self.answers[0], "cells": cells, "allowed": WORK, "counts_calls": False}
        if self.session.ask("rerun", **again)["error"]:
            return None
        try:
            return [list(_results_of(value, self._student())) for value in self.asked]
        except Wrong:
            return None

    def _change(self, before: list[list[Any]], after: list[list[Any]]) -> float:
        changes = [0.0]
        for value, old, new in zip(self.asked, before, after, strict=True):
            # Where the model answer fails, the input is not one that the question allows.
            pairs = [(a, b) for a, b in zip(old, new, strict=False) if a is not None]
            changes += (_difference(a, b, isinstance(value, Clustering)) for a, b in pairs)
        return max(changes)

    def _has_full_marks(self) -> bool:
        student = self._student()
        student.in_search = True
        return not run_check(self.check, student).has_lost


def _results_of(value: Asked, student: Student) -> Iterator[Any]:
    if isinstance(value, Function):
        for case in value.make_cases(np.random.default_rng(1)):
            for arguments in _and_nearby(case if isinstance(case, tuple) else (case,)):
                answer = student.earlier(student.call, value.name, *arguments)
                yield answer and answer.value
    elif value.name or value.form.has_few_values:
        yield value.fetch(student).value
    else:
        yield [[p.points, p.lines, p.bars, p.grids, p.arrows] for p in student.plots()]


def _and_nearby(arguments: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Yield the arguments, and others like them that the declared cases may never include."""
    yield arguments
    noise = np.random.default_rng(2)
    changes: tuple[Callable[[Any], Any], ...] = (
        lambda x: x + noise.normal(size=x.shape),
        lambda x: -x,
        lambda x: x[:-1],
        lambda x: np.column_stack([x, noise.normal(size=len(x))]) if x.ndim == 2 else x,
    )
    for change in changes:
        yield [change(one) if _is_measured(one) else one for one in arguments]


def _is_measured(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0 and value.dtype.kind == "f"


def _difference(old: Any, new: Any, are_labels: bool) -> float:
    """Return the largest change in a number, or infinity for a change of another sort."""
    if isinstance(old, dict) and isinstance(new, dict):
        old, new = list(old.values()), list(new.values())
    try:
        first, second = (np.squeeze(np.asarray(one, dtype=float)) for one in (old, new))
    except (TypeError, ValueError):
        if isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
            return max(
                (_difference(*two, are_labels) for two in zip(old, new, strict=True)), default=0
            )
        return 0 if repr(old) == repr(new) else math.inf
    if first.shape != second.shape:
        return math.inf
    if are_labels:
        pairs = zip(np.atleast_2d(first), np.atleast_2d(second), strict=True)
        return 0 if all(same_partition(*pair) for pair in pairs) else math.inf
    gaps = np.abs(first - second)[np.isfinite(first)]
    return float(np.nan_to_num(gaps, nan=math.inf).max(initial=0))


def _described(edit: Edit, change: float) -> str:
    size = f", which moves it by up to {change:.2g}" if change < 1e30 else ""
    return f"Line {edit.spot.lineno}: {edit.for_staff()}{size}."
