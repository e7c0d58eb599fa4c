"""Hold for staff each question that may have lost marks only for what the grader lacks."""

import re
import sys
from dataclasses import dataclass, replace
from importlib.util import find_spec

from rapidfuzz.distance import DamerauLevenshtein

from autograder.judge.running import Running
from autograder.model.results import Finding, Outcome, Verdict
from autograder.rebuild.assemble import Rebuilt, Step
from autograder.rebuild.flow import assigned_in, flows_in, imported_in, tried_imports, undefined_in
from autograder.rebuild.parse import SavedRun
from autograder.rebuild.python import names_in, squeezed
from autograder.run.replies import Raised

TAUGHT = ("numpy", "pandas", "scipy", "sklearn", "matplotlib", "seaborn", "tqdm")
STOOD_IN = ("google", "__main__")  # the kernel has its own of these
OTHER_PLOTS = re.compile(r"(?m)^[^#\n]*\b(plotly|altair|bokeh|holoviews|hvplot|lets_plot|pygal)\b")
NO_MODULE = re.compile(r"No module named '(\w+)")
NO_NAME = re.compile(r"module '(\w+)[\w.]*' has no attribute|cannot import name '\w+' from '(\w+)")
NO_ARGUMENT = re.compile(r"unexpected keyword argument|parameter of \w+ must be|was removed")
# A type alias, type parameters, a template string, and several exceptions without brackets.
NEWER_SYNTAX = re.compile(
    r"""(?m)^\s*(type \w+(\[.*\])? *=|(def|class) \w+\[|except [\w.]+ *,)|[\s(=,]t["']"""
)


@dataclass(frozen=True)
class Lack:
    cause: str  # follows "It needs"
    remedy: str


def hold_for_staff(
    rebuilt: Rebuilt, running: Running, verdicts: dict[int, Verdict]
) -> dict[int, Verdict]:
    """Return the verdicts to replace, by the position of their test cell."""
    lost = {test: one for test, one in verdicts.items() if one.has_lost}
    if not lost:
        return {}
    spoilt = _names_that_lack(rebuilt, running)
    lacks = {test: _lack_of_question(rebuilt, running, test, spoilt) for test in lost}
    return {test: _held(lost[test], lack) for test, lack in lacks.items() if lack}


def _held(verdict: Verdict, lack: Lack) -> Verdict:
    told = (
        f"Staff mark this, because it needs {lack.cause}. That costs you nothing. For an automatic "
        "check, use only the packages that the assignment's README names."
    )
    return _for_staff(verdict, told, f"It needs {lack.cause}. {lack.remedy}")


def held_for_a_helper(verdict: Verdict, helper: str) -> Verdict:
    cause = f"calls `{helper}`, which an earlier wrong answer rests on"
    told = f"Staff mark this, because it {cause}. A fault in `{helper}` costs marks only once."
    held = _for_staff(verdict, told, f"It {cause}. Give its marks if the only fault is there.")
    return replace(held, findings=(*held.findings, *(f for f in verdict.findings if not f.line)))


def _for_staff(verdict: Verdict, told: str, why: str) -> Verdict:
    seen = " ".join([f"As it ran, it earned {verdict.credit:.0%}.", *map(str, verdict.findings)])
    return Verdict(Outcome.HELD, 0, verdict.title, (Finding(told),), staff_note=f"{why}\n{seen}")


def _lack_of_question(
    rebuilt: Rebuilt, running: Running, test: int, spoilt: dict[str, Lack]
) -> Lack | None:
    steps, asked = running.steps, running.asked[test]
    positions = running.cells_of(running.answers_to(test))
    cells = [steps[position] for position in positions]
    if cells and all(step.untouched for step in cells):
        return None
    names, errors = set(asked.names), list(asked.errors)
    if (cell := steps[test].cell) and not cell.check:
        names |= names_in(cell.staff_source)[1]
        errors += filter(None, [running.runs[test].error])
    # A call can change the answer in ways that the text does not show, so any use of a lack counts.
    names.update(name for step in cells for flow in flows_in(step.source) for name in flow.reads)
    has_error = any(running.runs[at].error for at in positions if at in running.runs)
    if asked.found_no_plot and (not has_error or names & spoilt.keys()):
        own = "\n".join(step.source for step in steps if _is_own_code(step))
        if library := OTHER_PLOTS.search(own):
            cause = f"a plot from {library[1]}, and the grader reads only matplotlib's"
            return Lack(cause, "Mark it by hand, from its code.")
    # The visible test calls the function, so it shows whether that worked for the student.
    found = (_lack_behind(error, steps[test], rebuilt, in_call=True) for error in errors)
    plotted = (_lack_of_stop(rebuilt, running, at) for at in positions if asked.for_plot)
    return next(filter(None, (*found, *plotted, *map(spoilt.get, sorted(names)))), None)


def _is_own_code(step: Step) -> bool:
    return step.cell_type == "code" and (not step.cell or step.source != step.cell.source)


def _names_that_lack(rebuilt: Rebuilt, running: Running) -> dict[str, Lack]:
    """Return the names that a lack kept from being set, and all that are made from those."""
    spoilt: dict[str, Lack] = {}
    for position, run in running.runs.items():
        step = running.steps[position]
        for name, cause in run.unset.items():
            if lack := _lack_behind(cause, step, rebuilt, was_skipped=True):
                spoilt.setdefault(name, lack)
        for package, name in tried_imports(step.source) if _is_own_code(step) else ():
            absent = Raised("ModuleNotFoundError", f"No module named {package!r}", "")
            if package not in STOOD_IN and _is_for_a_package(absent) and not find_spec(package):
                spoilt.setdefault(name, _package_lack(absent))
        if lack := _lack_of_stop(rebuilt, running, position):
            spoilt = dict.fromkeys(assigned_in(step.source), lack) | spoilt
    if not spoilt:
        return spoilt
    sources = {position: running.steps[position].source for position in running.runs}
    if "*" in spoilt:
        spoilt = dict.fromkeys(undefined_in(sources.values()), spoilt["*"]) | spoilt
    modules, known = imported_in(sources.values()), 0
    flows = {position: flows_in(source) for position, source in sources.items()}
    while known < len(spoilt):
        known = len(spoilt)
        for position, flow in ((p, flow) for p, own in flows.items() for flow in own):
            if inputs := flow.reads & spoilt.keys():
                # An error in such a cell may come of the lack, and it took the rest of the cell.
                rest = assigned_in(sources[position]) if running.runs[position].error else ()
                for name in flow.writes.union(rest) - modules:
                    spoilt.setdefault(name, spoilt[min(inputs)])
    return spoilt


def _lack_of_stop(rebuilt: Rebuilt, running: Running, position: int) -> Lack | None:
    """Return the lack that stopped this cell, if one did."""
    run = running.runs.get(position)
    if not (run and run.error):
        return None
    return _lack_behind(running.behind(run.error), running.steps[position], rebuilt)


def _lack_behind(
    error: Raised, step: Step, rebuilt: Rebuilt, *, was_skipped: bool = False, in_call: bool = False
) -> Lack | None:
    """Tell an error that comes of this machine from one that the student would have had too."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    newer = Lack(
        f"a newer Python than the grader's {python} ({error})",
        "Install clusterlab on a newer Python and run `grade` again, or mark it by hand.",
    )
    if _is_for_a_package(error) or _is_a_library_s_own_name(error, rebuilt):
        return _package_lack(error)
    if error.kind == "SyntaxError" and NEWER_SYNTAX.search(step.source):
        return newer
    saved, name = _saved_run(step, rebuilt), NO_NAME.search(error.message)
    is_standard = name and (name[1] or name[2]) in sys.stdlib_module_names
    may_be_newer = not rebuilt.python or rebuilt.python > sys.version_info[:2]
    if is_standard and may_be_newer and saved is not SavedRun.FAILED:
        return newer
    # A function may lack an attribute only because a check gave it another type of input.
    of_versions = ("SyntaxError", "ImportError", "ModuleNotFoundError")
    differs = name or NO_ARGUMENT.search(error.message) or error.kind in of_versions
    differs = differs or was_skipped or (error.kind == "AttributeError" and not in_call)
    if differs and saved is SavedRun.RAN:
        return Lack(
            f"something of the student's own machine, where it ran without this error: {error}",
            "Another version of Python or of a library may run it. Otherwise mark it by hand.",
        )
    return None


def _package_lack(error: Raised) -> Lack:
    return Lack(
        f"a package that the grader lacks ({error})",
        "If you know and trust that package, install it beside clusterlab and run `grade` again. "
        "Otherwise mark it by hand.",
    )


def _is_a_library_s_own_name(error: Raised, rebuilt: Rebuilt) -> bool:
    """Without pyarrow, pandas fails on `pa`, which is nowhere in the notebook."""
    if error.kind != "NameError" or not error.missing_name:
        return False
    word = re.compile(rf"\b{re.escape(error.missing_name)}\b")
    texts = (step.source + (step.cell.staff_source if step.cell else "") for step in rebuilt.steps)
    return not any(map(word.search, texts))


def _is_for_a_package(error: Raised) -> bool:
    if error.kind not in ("ModuleNotFoundError", "ImportError"):
        return False
    if not (module := NO_MODULE.match(error.message)):
        return not NO_NAME.match(error.message)  # as when pandas misses an optional dependency
    is_misspelt = any(DamerauLevenshtein.distance(module[1].lower(), n) <= 1 for n in TAUGHT)
    return not is_misspelt and module[1] not in sys.stdlib_module_names


def _saved_run(step: Step, rebuilt: Rebuilt) -> SavedRun:
    """Return how the cell ran for the student. They can forge that, which earns no marks."""
    same = (mine.saved for mine in rebuilt.typed if squeezed(mine.source) == squeezed(step.source))
    return next(same, SavedRun.NONE)
