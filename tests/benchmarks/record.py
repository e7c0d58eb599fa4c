"""Time the commands that read the record of 2,000 synthetic students: `make benchmark-record`.

Only the samples are run. Each student's files are distinct, and get a copy of their sample's result.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import requests

from autograder.course.folder import open_course
from autograder.model.results import Result
from autograder.record.book import transaction
from autograder.record.facts import ManualMark, append
from autograder.record.gradebook import open_gradebook
from autograder.record.released import open_record
from autograder.record.results import notebooks_folder, store_result
from autograder.record.schemes import scheme_id, scheme_of
from autograder.record.sync import sync
from tests.benchmarks.grading import make_class
from tests.lti.campus import Campus
from tests.lti.lms import Lms
from tests.serving.site import serving
from tests.support import ENV, configure, shell, write

SAMPLES, ANSWERS = 20, 50
LEFT = 2  # written questions that are still to be marked


def marked_class(scratch, name, size):
    shell("clusterlab", "init", template := scratch / "template")
    configure(template, "c.Clusterlab.late_share_per_day = 0.1")
    shell("clusterlab", "release", name, "--due", "2020-03-04", cwd=template)
    root, _ = make_class(template, scratch / "course", name, SAMPLES)
    shell("clusterlab", "grade", name, cwd=root)
    paths = sorted(root.glob("submitted/*/*/*.ipynb"))
    for number in range(SAMPLES, size):
        notebook = json.loads(paths[number % SAMPLES].read_bytes())
        notebook["metadata"]["author"] = number
        path = write(root / f"submitted/s{number:04}/{name}/{paths[0].name}", notebook)
        write(path.with_name("timestamp.txt"), f"2020-03-0{number % 5 + 1} 12:00:00 UTC")
    rows = (f"s{number:04},Student {number}" for number in range(size))
    shell(
        "clusterlab",
        "roster",
        write(root / "class.csv", "\n".join(["username,name", *rows])),
        cwd=root,
    )
    with open_gradebook(course := open_course(root)) as book:
        record = open_record(course, book, name)
        copy_results(record, list(sync(record).owners.values()))
        mark_most(record, sync(record).owners.values())
        sync(record)
    return root


def copy_results(record, everyone):
    course, name = record.course, record.assignment.id
    with transaction(record.book):
        for number, standing in enumerate(everyone[SAMPLES:], SAMPLES):
            sample = everyone[number % SAMPLES].result
            paths = notebooks_folder(course, name, sample.key).glob("*.ipynb")
            graded = (replace(g, answer=f"{g.answer} {number}") for g in sample.graded.values())
            notebooks = {path.stem: json.loads(path.read_bytes()) for path in paths}
            result = Result(tuple(graded), notebooks=notebooks, editions=sample.editions)
            store_result(course, record.book, name, standing.attempt.files, result, sample.checks)


def mark_most(record, everyone, left=LEFT):
    with transaction(record.book):
        for standing in everyone:
            for mark in [mark for mark in standing.marks if mark.unmarked][: -left or None]:
                answer = standing.attempt.files, mark.answer_digest, mark.credit
                scheme = scheme_id(record.book, scheme_of(mark.question.cell))
                fact = ManualMark(standing.attempt.number, *mark.key, *answer, scheme, 1)
                append(record.book, record.assignment.id, fact._replace(comment="Nearly."))


def seconds(root, *command):
    start = time.perf_counter()
    shell("clusterlab", *command, cwd=root)
    return time.perf_counter() - start


def time_marking(root, name):
    """Seconds to open each next answer, and to save each mark."""
    command, opening, saving = ["clusterlab", "mark", name, "--no-browser"], [], []
    with subprocess.Popen(command, cwd=root, env=ENV, stdout=subprocess.PIPE, text=True) as server:
        address, after = server.stdout.readline().split()[-1], ""
        for _ in range(ANSWERS):
            start = time.perf_counter()
            page = requests.get(address, {"seat": "one", "after": after})
            opening.append(time.perf_counter() - start)
            after, version = (
                re.search(r"answer-(\w+)", page.url)[1],
                re.search(r'version="(\w+)', page.text)[1],
            )
            start = time.perf_counter()
            mark = {"points": "1", "ticked": [], "comment": "Nearly.", "version": version}
            requests.post(page.url, json=mark).raise_for_status()
            saving.append(time.perf_counter() - start)
        index = requests.get(address.removesuffix("next")).elapsed.total_seconds()
        server.terminate()
    return opening, saving, index


def time_the_lms(root, name, size):
    """Print the times against a stand-in Canvas on loopback, which answers at once."""

    def cli(*command):
        return shell("clusterlab", *command, cwd=root)

    with closing(Lms("canvas")) as lms, serving(root) as server:
        lms.tool, campus = server.url, Campus(lms, cli, None)
        campus.bind()
        lms.add_column(name, 100, name)
        for number in range(size):
            lms.add(str(number), f"Student {number}", number=f"s{number:04}")
        print(f"lti roster: {seconds(root, 'lti', 'roster'):.1f} s")
        launches = [campus.launch(str(number), column=0) for number in range(20)]
        each = (sum(r.elapsed.total_seconds() for r in (one, *one.history)) for one in launches)
        print(f"A launch and its page: {statistics.median(each):.2f} s")
        for again in ("", " again"):
            taken = seconds(root, "lti", "send", name, "--penalty-by", "clusterlab", "--yes")
            print(f"lti send{again}: {taken:.1f} s, {len(lms.scores)} grades in all")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--assignment", default="household-exercises")
    parser.add_argument("--size", type=int, default=2000)
    parser.add_argument("--keep", type=Path, help="a folder to make the class in, or that has it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        scratch, name = options.keep or Path(scratch), options.assignment
        root = scratch / "course"
        if not root.exists():
            marked_class(scratch, name, options.size)
        opening, saving, index = time_marking(root, name)
        for title, (first, *rest) in {"The next answer": opening, "Saving a mark": saving}.items():
            print(
                f"{title}: {statistics.median(rest):.3f} s (at most {max(rest):.3f}; first {first:.2f})"
            )
        print(f"The marking index: {index:.2f} s")
        print(f"status, which backs up first: {seconds(root, 'status', name):.2f} s")
        for command in (
            ["status", name],
            ["status", name, "--json"],
            ["extend", name, "s0100", "2020-04-01"],
            ["grade", name],
            ["export", name, "--allow-unmarked"],
        ):
            print(
                f"{' '.join(command)}: {statistics.median(seconds(root, *command) for _ in range(3)):.2f} s"
            )
        with open_gradebook(course := open_course(root)) as book:
            record = open_record(course, book, name)
            mark_most(record, sync(record).owners.values(), left=0)
        time_the_lms(root, name, options.size)


if __name__ == "__main__":
    main()
