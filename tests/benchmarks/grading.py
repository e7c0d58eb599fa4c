"""Time whole commands against stock nbgrader: `make benchmark DATA=casen_households.csv`."""

import argparse
import contextlib
import itertools
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil

from autograder.course.assignment import package_of
from autograder.course.code import sources_for
from autograder.course.folder import open_course
from autograder.course.one_variant import notebook_for
from autograder.model.errors import UserError
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from autograder.release.own_numbers import ID_CELL
from autograder.samples.simulate import MODEL, handed_in, samples_of
from tests.support import ENV, shell, write

TYPED = re.compile(r"\d\.\d+\W+\d\.\d|= *-?\d\.\d\d|[01], [01], [01], [01]|\"P\", ")


def timed(*command, cwd):
    """Seconds, peak MB with all its processes (shared pages once), and its own CPU seconds."""
    start, peak, own = time.perf_counter(), 0, 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(command, cwd=cwd, env=ENV, **quiet) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                own = sum(process.cpu_times()[:2])
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(1)
    if process.wait():
        sys.exit(f"{' '.join(command)} failed in {cwd}")
    return time.perf_counter() - start, peak / 2**20, own


def as_solved_by(assignment, student):
    """The released notebook with this id in it, and the model answers of its variant."""
    [book] = assignment.notebooks
    own = notebook_for(assignment, book, assignment.variant_of(student))
    cells = []
    for cell, solved in zip(book.cells, own.cells, strict=True):
        typed = {"source": f"student_id = {student!r}"} if cell.node.get("id") == ID_CELL else {}
        cells.append(replace(cell, staff_source=solved.staff_source, node=cell.node | typed))
    return replace(assignment, notebooks=(replace(book, cells=tuple(cells)),))


def make_class(template, root, assignment_id, size):
    """The course's samples in turn, each made distinct by a line of its own."""
    shutil.copytree(template, root)
    course = open_course(root)
    with open_gradebook(course) as book:
        assignment = released_assignment(course, book, assignment_id)
    samples = samples_of(assignment_id, sources_for(root, package_of(assignment_id, "samples")))
    for number, sample in zip(range(size), itertools.cycle([MODEL, *samples]), strict=False):
        own = as_solved_by(assignment, f"s{number:04}")
        if own.variants:  # figures that were typed in for the lesson would be wrong for everyone
            kept = {at: one for at, one in sample.answers.items() if not TYPED.search(str(one))}
            sample = replace(sample, answers=kept)
        try:
            [(name, content)] = handed_in(own, sample).items()
        except UserError:  # the sample edits a figure that this variant does not have
            [(name, content)] = handed_in(own, MODEL).items()
        notebook = json.loads(content)
        answers = (
            c for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("solution")
        )
        next(c for c in answers if c["cell_type"] == "code")["source"] += f"\nauthor = {number}"
        write(root / f"submitted/s{number:04}/{assignment_id}/{name}", notebook)
    return root, len(samples) + 1


def stock_seconds(ours, root, assignment_id, notebooks):
    """For each of these notebooks, with no configuration and with visible tests only."""
    shutil.copytree(ours / "release" / assignment_id, root / "source" / assignment_id)
    for folder in (notebook.parent for notebook in notebooks):
        shutil.copytree(folder, root / folder.relative_to(ours))
    shell("nbgrader", "generate_assignment", assignment_id, cwd=root)
    return timed("nbgrader", "autograde", assignment_id, cwd=root)[0] / len(notebooks)


def measure(root, assignment_id, size):
    first, memory, own = timed("clusterlab", "grade", assignment_id, cwd=root)
    again = timed("clusterlab", "grade", assignment_id, cwd=root)[0]
    feedback, export = (
        timed("clusterlab", command, assignment_id, "--allow-unmarked", cwd=root)[0]
        for command in ("feedback", "export")
    )
    print(
        f"{assignment_id}, {size}: grade {first:.1f} s ({first / size:.3f} s each, {memory:.0f} MB, "
        f"{own / size:.3f} s each in the grader's own process); "
        f"unchanged {again:.1f} s ({again / first:.1%}); feedback {feedback:.1f} s and "
        f"export {export:.1f} s ({(feedback + export) / first:.1%})"
    )
    return first


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the real casen_households.csv")
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--large", type=int, default=1000, help="0 leaves it out")
    parser.add_argument("--variants", type=int, default=0)
    parser.add_argument("--no-stock", action="store_true", help="for a quick look while tuning")
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{cores} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        folder = Path(scratch)
        template = folder / "template"
        shell("clusterlab", "init", template)
        shell("clusterlab", "data", "add", options.data.resolve(), cwd=template)
        for name in ("household-exercises", "kmeans-by-hand"):
            shell("clusterlab", "release", name, "--variants", options.variants, cwd=template)
            root, kinds = make_class(template, folder / name, name, options.size)
            ours = measure(root, name, options.size)
            # One turn through the samples; the rest of the class repeats their code.
            notebooks = sorted(root.glob("submitted/*/*/*.ipynb"))[:kinds]
            one_thread = ENV | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            script = Path(__file__).with_name("floor.py")
            each = shell(
                sys.executable, script, root / "release" / name, *notebooks, env=one_thread
            )
            floor = float(each.split()[0]) * options.size / cores
            print(f"  floor {floor:.1f} s: grade takes {ours / floor:.2f} times that")
            if not options.no_stock:
                stock = options.size * stock_seconds(
                    root, folder / f"{name}-stock", name, notebooks
                )
                print(f"  stock {stock:.1f} s: grade is {stock / ours:.1f} times as fast")
            # The quick assignment, where the engine's own growth would show most.
            if options.large and name == "kmeans-by-hand":
                large, _ = make_class(template, folder / f"{name}-large", name, options.large)
                measure(large, name, options.large)
                shutil.rmtree(large)
        print(f"--help: {timed('clusterlab', '--help', cwd=folder)[0]:.2f} s")


if __name__ == "__main__":
    main()
