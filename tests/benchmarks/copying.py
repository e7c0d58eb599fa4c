"""Time the search for copies: `python -m tests.benchmarks.copying`. The class is synthetic."""

import random
import tempfile
import time
from pathlib import Path

from autograder.authoring.verify import cases_of
from autograder.course.create import create_course
from autograder.pages.copying import find_pairs
from tests.pages.test_copying import CLASS, by_question

STUDENTS = 1000


def main():
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        course = create_course(Path(scratch, "course"), "UTC")
        assignment = cases_of(course, "household-exercises").assignment
    rng, known = random.Random(0), [by_question(assignment, one) for one in CLASS.values()]

    def shuffled(text):  # so that most runs are rare, which is the costly case
        words = text.split()
        return " ".join(rng.sample(words, len(words)))

    answers = {
        f"s{number}": {column: shuffled(rng.choice(known)[column]) for column in known[0]}
        for number in range(STUDENTS)
    }
    start = time.perf_counter()
    pairs = find_pairs(assignment, answers, {})
    print(f"{STUDENTS} submissions: {time.perf_counter() - start:.1f} s, {len(pairs)} pairs")


if __name__ == "__main__":
    main()
