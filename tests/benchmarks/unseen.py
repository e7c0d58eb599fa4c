"""Grade work that was written without sight of the checks, and count what its mistakes are told.

    python -m tests.benchmarks.unseen DATA_FOLDER [FILE.json ...]

Each file has `answers` by cell, and `wrong` by test cell, with the `cell` and `lines` at fault.
Whether a name or a general message is true of the mistake has to be judged from what is printed.
"""

import argparse
import contextlib
import json
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import sklearn.cluster  # noqa: F401 - loaded now, so that the limit on threads reaches it
from threadpoolctl import threadpool_limits

from autograder.authoring.verify import cases_of, own_launcher
from autograder.course.folder import open_course
from autograder.grading.pipeline import grade_submission
from autograder.model.results import Outcome
from autograder.model.submission import Submission
from autograder.samples import Sample
from autograder.samples.simulate import handed_in
from tests.support import shell

DATA = ("casen_households.csv", "2011_OAC_Raw_uVariables_Leicester.csv", "e06000016.zip")


def submissions(paths):
    for path in paths:
        found = json.loads(path.read_text())
        for number, work in enumerate(found if isinstance(found, list) else [found]):
            work.setdefault("wrong", dict.fromkeys(work.get("should_lose", ()), work.get("note")))
            yield work.get("name", f"{path.stem}:{number}"), work


def sorted_into(verdict, fault):
    """Return what one question was told. `fault` is None if it has no mistake of its own."""
    if verdict.credit + verdict.waiting > 0.999:
        return None if fault is None else "waits" if verdict.waiting else "missed"
    if verdict.outcome is Outcome.HELD:
        return "held for staff"
    if fault is None:
        return "charged without a mistake"
    at_fault = fault["lines"] if isinstance(fault, dict) else None
    lines = [finding.line for finding in verdict.findings if finding.line]
    if lines and (at_fault is None or set(lines) & set(at_fault)):
        return "given its line"
    if any(finding.mistake for finding in verdict.findings):
        return "named"
    return "given another line" if lines else "general"


def show(name, work, graded, sort):
    fault = work["wrong"].get(graded.cell_id)
    print(f"\n== {name} {graded.cell_id}: {sort} ({graded.verdict.credit:.0%}) {fault}")
    if sort not in ("named", "given its line"):
        print("\n".join(f"  {n:2} | {line}" for n, line in enumerate(graded.answer.split("\n"), 1)))
    for finding in graded.verdict.findings:
        said = (
            f"[{finding.mistake}] " * bool(finding.mistake) + f"{finding.message} {finding.detail}"
        )
        print("  >", said[:260], finding.code[finding.start : finding.end][:70], finding.edit)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--early", action="store_true", help="as `serve` checks an upload")
    parser.add_argument("--course", type=Path, help="one that has the real data already")
    options = parser.parse_args()
    paths = options.files or sorted(Path(__file__).with_suffix("").glob("*.json"))
    counts, seconds, cases = Counter(), [], {}
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        if not (root := options.course):
            shell("clusterlab", "init", root := Path(scratch, "course"))
            for name in DATA:
                shell("clusterlab", "data", "add", (options.data / name).resolve(), cwd=root)
        course = open_course(root)
        with contextlib.closing(own_launcher(course)) as launcher:
            for name, work in submissions(paths):
                if work["assignment"] not in cases:
                    cases[work["assignment"]] = cases_of(course, work["assignment"])
                case = cases[work["assignment"]]
                files = handed_in(case.assignment, Sample(name, work["answers"]))
                start, how = (
                    time.perf_counter(),
                    dict.fromkeys(("early", "hints_only"), options.early),
                )
                result = grade_submission(
                    case.assignment, case.checks, launcher, Submission("", files), **how
                )
                seconds.append(time.perf_counter() - start)
                print(f"\n#### {name}: {seconds[-1]:.1f} s {result.problem}")
                told = [
                    (graded, sorted_into(graded.verdict, work["wrong"].get(graded.cell_id)))
                    for graded in result.graded
                    if graded.cell_id in case.checks
                ]
                for graded, sort in told:
                    if sort:
                        counts[sort] += 1
                        show(name, work, graded, sort)
                if not work["wrong"]:
                    counts[
                        f"right, {'docked' if any(s for _, s in told) else 'with full marks'}"
                    ] += 1
    print(f"\n{dict(counts)}")
    slow = statistics.quantiles(seconds * 2, n=10)[-1]
    print(f"Median {statistics.median(seconds):.1f} s, and 90th percentile {slow:.1f} s")


if __name__ == "__main__":
    main()
