"""Time each release and its hints on 30 variants, and measure what passed-round answers earn."""

import argparse
import shutil
import sys
import tempfile
from contextlib import closing
from itertools import permutations
from pathlib import Path

from autograder.authoring.verify import own_launcher
from autograder.course.folder import open_course
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from tests.benchmarks.grading import timed
from tests.benchmarks.serving import ALONE, one_at_a_time, served_class
from tests.support import shell
from tests.variants.typed_in import earned, share_of_marks


def passed_round(root, name, count):
    course = open_course(root)
    with open_gradebook(course) as book:
        assignment = released_assignment(course, book, name)
    with closing(own_launcher(course)) as launcher:
        own = earned(assignment, launcher, [(1, 1), (2, 2)])
        credits = earned(assignment, launcher, list(permutations(range(1, count + 1), 2)))
    if credits:
        print(f"  typed into its own variant: {share_of_marks(assignment, own):.1%}")
        print(
            f"  into another, over all pairs of {count}: {share_of_marks(assignment, credits):.1%}"
        )
        print("  " + ", ".join(f"{question} {share:.0%}" for question, share in credits.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="*", help="the real data files")
    parser.add_argument("--paired", type=int, default=10, help="how many variants to pair")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        shell("clusterlab", "init", root := Path(scratch, "course"))
        for path in options.data:
            shell("clusterlab", "data", "add", path.resolve(), cwd=root)
        # A course for each, since one assignment's given code can give another away.
        names = sorted(path.name for path in (root / "assignments").iterdir())
        courses = {name: shutil.copytree(root, root.with_name(name)) for name in names}
        for name, own in courses.items():
            seconds = timed("clusterlab", "release", name, "--variants", "30", cwd=own)[0]
            print(f"{name}: released in {seconds:.0f} s")
            with served_class(own, name, ALONE) as jobs:
                one_at_a_time(jobs)
        for name, own in courses.items():
            print(f"{name}:")
            passed_round(own, name, options.paired)


if __name__ == "__main__":
    main()
