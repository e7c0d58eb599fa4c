"""Whether a sample's verdict depends on the fresh inputs that it happens to be given.

Run it with `python -m tests.benchmarks.luck [DRAWS [ASSIGNMENT ...]]`.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from autograder.authoring.verify import cases_of, describe, own_launcher
from autograder.checks import Student
from autograder.checks.verdicts import run_check
from autograder.course.create import create_course
from autograder.course.notebook import Kind
from autograder.grading.workers import grade_here
from autograder.judge.running import Asker
from autograder.model.limits import Limits
from autograder.model.submission import Submission
from autograder.rebuild.python import names_in
from autograder.samples.simulate import handed_in
from tests.checks.bench import SHIPPED
from tests.support import verdict as verdict_at

# One kernel answers for every draw.
LONG = Limits(notebook_cpu_seconds=10**5, notebook_wall_seconds=10**5)


def redrawn(student, memory, seed):
    """The same student at the same question, with other fresh inputs."""
    work, memory = student.work, memory.copy()
    running = replace(work.running, replies={}, weights=[])
    memory.drawn = {}
    return Student(Asker(running, work.test, work.finished), student.files, seed, memory)


def code_behind(work):
    """A question's answer, and the earlier answers whose names it uses."""
    steps, own = work.running.steps, work.running.answers_to(work.test)
    sources, needed = [], set()
    for position in reversed(range(work.test)):
        sets, takes = names_in(steps[position].source)
        if position in own or (steps[position].kind is Kind.ANSWER and sets & needed):
            sources.append(steps[position].source)
            needed |= takes
    return tuple(sources)


def verdicts_by_draw(cases, launcher, draws):
    """For each sample and each check that draws inputs, its verdict under each seed."""
    found, tried = defaultdict(list), set()

    def judge(check, student, code_seen):
        before, drawn = student.memory.copy(), len(student.memory.drawn)
        state = student.rng.bit_generator.state
        verdict = run_check(check, student, code_seen)
        case = check.id, code_behind(student.work)
        has_drawn = student.rng.bit_generator.state != state or len(student.memory.drawn) > drawn
        if has_drawn and case not in tried:
            tried.add(case)
            for seed in draws:
                found[name, check.id].append(run_check(check, redrawn(student, before, seed)))
        return verdict

    with patch("autograder.judge.passes.run_check", judge):
        for name, sample in cases.samples.items():
            work = Submission(name, handed_in(cases.assignment, sample))
            [(_, result)] = grade_here(cases.assignment, launcher, [work], 1)
            assert not result.problem, result.problem
    for (name, check_id), verdicts in found.items():
        # Whatever is inherited from an earlier answer is settled by the second look, not the check.
        if len(set(map(mark_and_mistakes, verdicts))) > 1:
            found[name, check_id] = final_verdicts(cases, launcher, name, check_id, draws)
    return found


def final_verdicts(cases, launcher, name, check_id, draws):
    """Grade the whole sample once for each draw. The inputs follow from the student's name."""
    files = handed_in(cases.assignment, cases.samples[name])
    [test] = (q.cell.id for q in cases.assignment.questions if q.cell.check == check_id)
    works = [Submission(f"draw-{seed}", files) for seed in draws]
    return [
        verdict_at(result, test) for _, result in grade_here(cases.assignment, launcher, works, 2)
    ]


def mark_and_mistakes(verdict):
    """With full marks, a finding that has no name is only a note."""
    ids = {finding.mistake_id for finding in verdict.findings}
    return verdict.credit, *sorted(ids - {""} if verdict.credit == 1 else ids)


def unsteady(found):
    """A line for each rarer verdict."""
    for (name, check_id), verdicts in found.items():
        kinds = list(map(mark_and_mistakes, verdicts))
        (usual, _), *others = Counter(kinds).most_common()
        for kind, times in others:
            told = describe(verdicts[kinds.index(kind)])
            yield f"{name}: {check_id} is {usual}, but in {times} of {len(kinds)} draws {told}"


def main(draws=300, *assignment_ids):
    faults = 0
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        course = replace(create_course(Path(scratch, "course"), "UTC"), limits=LONG)
        with closing(own_launcher(course)) as launcher:
            for one in assignment_ids or SHIPPED:
                found = verdicts_by_draw(cases_of(course, one), launcher, range(int(draws)))
                lines = list(unsteady(found))
                print(f"{one}: {len(found)} different functions", *lines, sep="\n", flush=True)
                faults += len(lines)
    return faults > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
