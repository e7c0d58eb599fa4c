"""Run a check in the author's own Jupyter kernel, on the variables that are there."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from autograder.authoring.verify import describe
from autograder.checks.memory import Memory
from autograder.checks.student import Student
from autograder.checks.verdicts import Check, run_check, surcharged
from autograder.course.asking import outline_of
from autograder.course.assignment import files_in, package_of, read_source
from autograder.course.code import sources_for
from autograder.course.folder import find_course
from autograder.judge.registry import load_checks
from autograder.judge.running import Asker, Running
from autograder.model.errors import UserError
from autograder.model.results import Verdict
from autograder.run import values
from autograder.run.kernel.answering import Notebook
from autograder.run.replies import read_error
from autograder.run.session import Stopped


class InThisProcess:
    """Stands in for a kernel's `Session`. Values are copied just as they are from a student's."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook = notebook

    def ask(self, action: str, **arguments: Any) -> dict[str, Any]:
        copies = values.receive(io.BytesIO(values.pack(arguments)))
        if action == "panels":
            copies = {"numbers": [0]}
        try:
            reply, weight = values.receive_weighed(io.BytesIO(self.notebook.reply(action, copies)))
        except values.BadMessage:
            raise Stopped("gave a value that cannot be copied") from None
        return dict(reply, error=read_error(reply), weight=weight)


@dataclass
class Author:
    """One kernel's checks so far. Only the notebook's own namespace is needed to make one."""

    notebook: Notebook
    memory: Memory | None = None
    figures: dict[str, list[Figure]] = field(default_factory=dict)  # by check

    def judge(
        self, checks: Mapping[str, Check], check_id: str, files: Mapping[str, bytes], seed: int = 0
    ) -> Verdict:
        """A check that is run again forgets what it and the later ones had found."""
        check, notebook = checks[check_id], self.notebook
        memory = self.memory
        if not memory or memory.values != check.values or memory.check_ids != frozenset(checks):
            memory = self.memory = Memory(frozenset(checks), check.values)
        memory.forget_from(check_id)
        # Running the test cell again, with no new figure, judges the same ones.
        notebook.figures[0] = self.figures[check_id] = notebook.drawn or self.figures.get(
            check_id, []
        )
        work = Asker(Running(InThisProcess(notebook), ()), 0, finished=False)  # type: ignore[arg-type]
        verdict = run_check(check, Student(work, files, seed, memory))
        notebook.drawn = []
        return surcharged(verdict, memory.surcharges.get(check_id))


def check_here(check_id: str, cell_source: str, shell: Any, figures: list[Figure]) -> None:
    """Print the verdict, and raise unless it passes. `figures` precede the first call.

    A check that its own cell declares has no id here, and is found by that cell's source.
    """
    if (author := getattr(shell, "clusterlab_author", None)) is None:
        author = shell.clusterlab_author = Author(Notebook(shell))
        author.notebook.drawn = figures
        author.notebook.watch_figures()
    course, folder = find_course(), Path.cwd()
    assignment_id = course.require(folder.name, released=False)
    books = [read_source(path) for path in sorted(folder.glob("*.ipynb"))]
    cells, files = [cell for book in books for cell in book], files_in(folder)
    code = sources_for(course.root, package_of(assignment_id, "checks")) | outline_of(books, files)
    saved = (c.id for c in cells if c.is_declared and c.source.split() == cell_source.split())
    if not (check_id := check_id or next(saved, "")):
        raise UserError("Save the notebook first: the check and its model answer are read from it.")
    named = {cell.check: cell.id for cell in cells if cell.check}
    named.setdefault(check_id, check_id)  # its cell may not have been saved yet
    checks = load_checks(assignment_id, code, named)
    verdict = author.judge(checks, check_id, files)
    text = f"{verdict.title}: {describe(verdict)}"
    if verdict.credit < 1:
        raise AssertionError(text)
    print(text)
