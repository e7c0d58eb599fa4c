"""The student's own values at each written answer, and the hints on the figures that it quotes."""

from dataclasses import dataclass, field

from autograder.course.assignment import Notebook
from autograder.course.notebook import Kind
from autograder.formats.markup import student_markdown
from autograder.judge.needs import cells_behind, changed_by
from autograder.judge.passes import Pass
from autograder.model.results import Finding
from autograder.quoting.checking import check_figures
from autograder.quoting.figures import figures_in
from autograder.quoting.setting import setting_of
from autograder.quoting.tables import Table, printed_tables, read_table
from autograder.quoting.text import Text, text_of
from autograder.quoting.wording import hint_for
from autograder.run.session import Stopped

MOST_HINTS = 3  # for one answer
MOST_TABLES = 300


@dataclass(frozen=True)
class OwnTables:
    real: Pass
    notebook: Notebook
    skipped: set[int]  # the given cells that were left out, since they only show something
    by_cell: dict[int, list[Table]] = field(default_factory=dict)  # those that are new there
    quoting: dict[int, Text] = field(default_factory=dict)  # the written answers that have figures
    described: set[int] = field(default_factory=set)  # the cells whose output has been fetched

    def take(self, position: int) -> None:
        """Keep the tables that the written answer here may quote."""
        rules, step = self.real.rules, self.real.steps[position]
        if rules.early and not rules.hints_only:
            return
        text = text_of(student_markdown(step.source if step.cell_type != "code" else ""))
        if not all(figure.is_count for figure in figures_in(text.words)):
            self.quoting[position] = text
        if position in self.quoting or not rules.hints_only:
            self._fetch(position)

    def take_last(self) -> None:
        """Keep what came after the answers, since a student may go back and quote it."""
        if self.quoting:
            self._fetch(len(self.real.steps) - 1)

    def hints(self) -> dict[int, tuple[Finding, ...]]:
        """Return what the student is told of each written answer's figures, if hints are wanted."""
        found = {at: self._hints_at(at) for at in self.quoting if self.real.rules.hints_only}
        return {at: tuple(map(Finding, said[:MOST_HINTS])) for at, said in found.items() if said}

    @property
    def _tables(self) -> list[Table]:
        return [table for tables in self.by_cell.values() for table in tables]

    def _hints_at(self, position: int) -> list[str]:
        """A figure may come from a cell that was left out, so those run before any is doubted."""
        steps, text = self.real.steps, self.quoting[position]
        cell = steps[position].cell
        assert cell
        code = "\n".join(step.source for step in steps if step.cell_type == "code")
        setting = setting_of(self.notebook.cells, cell.id, code)
        while True:
            quotes = check_figures(text, self._tables, setting)
            said = list(dict.fromkeys(filter(None, map(hint_for, quotes))))
            if not (said and self.skipped):
                return said
            earlier = [at for at in self.skipped if at < position]
            nearest = max(earlier) if earlier else min(self.skipped)
            for at in sorted(self.skipped.intersection(cells_behind(steps, [nearest]))):
                self.skipped.remove(at)
                run = self.real.running.session.run(at, steps[at].code)
                if run.error or run.stopped:
                    return []
            if not self._fetch(len(steps) - 1):
                return []

    def _fetch(self, position: int) -> bool:
        """Add the tables that are new. Return whether the kernel answered."""
        steps, known = self.real.steps, self._tables
        cells = [
            at
            for at, step in enumerate(steps[: position + 1])
            if step.cell_type == "code" and step.kind is not Kind.TEST and at not in self.skipped
        ]
        numbers = [at for at in cells if at not in self.described]
        try:
            reply = self.real.running.session.ask("quotable", numbers=numbers)
        except Stopped:
            return False
        self.described.update(numbers)
        found: list[Table | None] = []
        headings = {n: steps[at].heading for at in cells for n in changed_by(steps[at].source)}
        try:
            for at in (at for at in numbers if at in reply["shown"]):
                text, tables = reply["shown"][at]
                found += printed_tables(steps[at].heading, text)
                found += [read_table("", steps[at].heading, table) for table in tables]
            for name, table in reply["variables"].items():
                variable = name.removeprefix("len(").split(".")[0].split(",")[0].rstrip(")")
                found.append(read_table(name[:80], headings.get(variable, ""), table))
        except (KeyError, TypeError, ValueError, AttributeError):  # the reply is untrusted
            return False
        new = [table for table in found[:MOST_TABLES] if table and table not in known]
        self.by_cell.setdefault(position, []).extend(new[: max(MOST_TABLES - len(known), 0)])
        return True
