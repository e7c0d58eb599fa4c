"""Run an assignment's model answer in this process, with changes, and judge it as it goes."""

import contextlib
import functools
import io
import warnings
from types import SimpleNamespace

import matplotlib
import matplotlib.pyplot as plt

from autograder.authoring.live import Author
from autograder.checks.declarations import assemble_checks
from autograder.checks.verdicts import surcharged
from autograder.course.assignment import package_of
from autograder.course.code import sources_for
from autograder.course.notebook import Kind, read_notebook
from autograder.judge.registry import load_checks
from autograder.rebuild.python import binds
from autograder.run.kernel.answering import Notebook
from data import households, leicester, leicester_map
from tests.support import ROOT

matplotlib.use("agg")
SHIPPED = sorted(path.name for path in (ROOT / "assignments").iterdir() if path.is_dir())


class Sitting:
    """One simulated student."""

    def __init__(self, checks, files=None, variables=None, seed=0):
        self.checks, self.files, self.seed = checks, files or {}, seed
        self.variables = {} if variables is None else variables
        self.author = Author(Notebook(SimpleNamespace(user_ns=self.variables)))
        self._verdicts = {}

    def run(self, source):
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            try:
                exec(source, self.variables)
            finally:
                self.author.notebook.drawn += map(plt.figure, plt.get_fignums())
                plt.close("all")

    def judge(self, check_id):
        verdict = self.author.judge(self.checks, check_id, self.files, self.seed)
        self._verdicts[check_id] = verdict
        return verdict

    @property
    def verdicts(self):
        """With what was charged later for a variable that a question had spoilt."""
        late = self.author.memory.surcharges
        return {at: surcharged(verdict, late.get(at)) for at, verdict in self._verdicts.items()}

    def fork(self):
        variables = {
            name: value.copy() if type(value).__name__ in ("DataFrame", "Series") else value
            for name, value in self.variables.items()
        }
        other = Sitting(self.checks, self.files, variables, self.seed)
        for name, value in variables.items():  # so that its functions call its own functions
            if getattr(value, "__globals__", None) is self.variables:
                variables[name] = type(value)(value.__code__, variables)
        if memory := self.author.memory:
            other.author.memory = memory.copy()
        return other


def sit(declared, *cells):
    """Judge `declared` answers. Each cell is a check's id and the code that answers it."""
    sitting = Sitting(assemble_checks(declared, [check_id for check_id, _ in cells]))
    sitting.run("import matplotlib.pyplot as plt, numpy as np, pandas as pd")
    for check_id, source in cells:
        sitting.run(source)
        sitting.judge(check_id)
    return sitting.verdicts


def lost(verdicts):
    """The mistakes named in each check that took marks."""
    losing = {at: verdict for at, verdict in verdicts.items() if verdict.credit < 1}
    return {at: {f.mistake_id for f in verdict.findings} - {""} for at, verdict in losing.items()}


@functools.cache
def stand_ins():
    tables = {d.filename: d.stand_in() for d in (households.DATASET, leicester.DATASET)}
    outlines = leicester_map.DATASET
    tables[outlines.filename] = outlines.stand_in(tables[outlines.belongs_to])
    return {name: table.to_csv(index=False).encode() for name, table in tables.items()}


@functools.cache
def questions(assignment_id):
    """For each check: the given code that is needed, its model answer, and a student just before."""
    cells = read_notebook(ROOT / "assignments" / assignment_id / f"{assignment_id}.ipynb")[0]
    code = sources_for(ROOT, package_of(assignment_id, "checks"))
    checks = load_checks(assignment_id, code, {c.check: c.id for c in cells if c.check})
    needed = {value.name for value in next(iter(checks.values())).values} | {"nine", "outlines"}
    sitting = Sitting(checks, stand_ins(), {"released": lambda name: io.BytesIO(stand_ins()[name])})
    found, given, answer = {}, "", ""
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        if cell.kind is Kind.ANSWER:
            answer = cell.source
        elif cell.check:
            found[cell.check] = given, answer, sitting.fork()
            sitting.run(given)
            sitting.run(answer)
            assert sitting.judge(cell.check).credit == 1
            given = ""
        elif not found or binds(cell.source) & needed:
            given += cell.source + "\n"
            for name in stand_ins():
                given = given.replace(f'read_csv("{name}"', f'read_csv(released("{name}")')
    return found
