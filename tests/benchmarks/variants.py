"""Time each release on 30 variants, and measure what answers passed between variants earn."""

import argparse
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
        for name in sorted(path.name for path in (root / "assignments").iterdir()):
            due = "--due", "2020-01-01"  # so that none gives away another that is still open
            seconds = timed("clusterlab", "release", name, "--variants", "30", *due, cwd=root)[0]
            print(f"{name}: released in {seconds:.0f} s")
            passed_round(root, name, options.paired)


if __name__ == "__main__":
    main()
