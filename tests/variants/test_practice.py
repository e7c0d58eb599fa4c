"""Practice on the student's page and on one's own machine."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
import requests

from autograder.course.folder import open_course
from autograder.grading.hints import hints_of
from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.submission import Submission
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from autograder.release.own_numbers import practice_files
from tests.serving.site import checked, serving, until, upload, words
from tests.support import configure, exported, write
from tests.variants.own import by_hand, filled, work


def test_the_page_judges_practice_at_once_and_gives_graded_work_nothing(varied, cli, scale_of):
    configure(varied, "c.Clusterlab.practice_per_day = 3")
    cli("links")
    with serving(varied) as server:
        link = server.link(varied, "s1", "own")
        with zipfile.ZipFile(io.BytesIO(requests.get(link + "practice-2").content)) as archive:
            [book] = (json.loads(archive.read(n)) for n in archive.namelist() if "ipynb" in n)

        def practise(notebook):
            return words(upload(link + "practice", notebook, "own.ipynb").text)

        right = by_hand(scale_of("practice 2"))
        said = practise(filled(book, None, right | {"cube-answer": "cube = 2"}))
        assert "cube does not hold the cube" in said and "square does not" not in said
        assert "3 of 4 points checked" in said and "was reset" not in said
        # The choice is the same for everyone, so practice must not tell its two answers apart.
        left, other = (
            practise(filled(book, None, {"pick-answer": f"side = {side!r}"}))
            for side in ("left", "right")
        )
        assert left.replace("1 of 3", "0 of 3") == other
        assert "no practice checks left" in practise(filled(book))

        link = server.link(varied, "s2", "own")
        assert "does not have practice numbers" in practise(work(varied, "s2"))
        assert "3 of 3" in words(requests.get(link + "practice").text)
        assert "practice" in words(upload(link, filled(book), "own.ipynb").text)
        assert exported(cli, "own")["s2"]["status"] == "missing"

        upload(link, work(varied, "s1"), "own.ipynb")
        assert "s1 , is not yours" in checked(link)


@pytest.mark.slow
def test_practice_gives_way_to_a_hand_in_and_then_starts_again(varied, cli):
    cli("links")
    with serving(varied) as server, ThreadPoolExecutor(1) as pool:
        link, other = (server.link(varied, student, "own") for student in ("s1", "s2"))
        upload(other, work(varied, "s2"), "own.ipynb")
        checked(other)

        def running():
            family = psutil.Process(server.process.pid).children(recursive=True)
            with suppress(psutil.Error):
                return [one for one in family if one.cmdline() == ["sleep", "4"]]

        with zipfile.ZipFile(io.BytesIO(requests.get(link + "practice-1").content)) as archive:
            [book] = (json.loads(archive.read(n)) for n in archive.namelist() if "ipynb" in n)
        slow = {"cube-answer": "import subprocess\nsubprocess.run(['sleep', '4'])\ncube = scale**3"}
        practice = pool.submit(upload, link + "practice", filled(book, None, slow), "own.ipynb")
        [first] = until(running)
        upload(other, work(varied, "s2", {"square-answer": "square = scale**2"}), "own.ipynb")
        checked(other)
        until(lambda: practice.done() or running() not in (None, [], [first]))
        assert not practice.done() and not first.is_running()
        assert "4 of 4 points checked" in words(practice.result().text)


def test_a_learner_without_a_course_gets_numbers_of_their_own(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("practice", "kmeans-by-hand", "--numbers")
    path = tmp_path / "kmeans-by-hand/kmeans-by-hand.ipynb"
    book = json.loads(path.read_text())
    lessons = {"new-centroids-answer": "centroids_ad = [[1, -0.5], [-0.47, 0.67]]"}
    write(path, filled(book, None, lessons))
    assert json.loads(cli("check", path, "--json"))["earned"] == 0
    write(path, filled(book, "s1"))
    assert "only that course can judge" in cli("check", path, ok=False)


def test_practice_says_the_same_whatever_the_graded_numbers_are(varied, launch, scale_of):
    """So no number of tries, even with a graded variant's answers, can tell anything of it."""
    with open_gradebook(course := open_course(varied)) as book:
        assignment = released_assignment(course, book, "own")
    variants = assignment.variants
    other = {key: own if key <= 0 else variants.numbers[0] for key, own in variants.numbers.items()}
    redrawn = replace(assignment, variants=replace(variants, numbers=other))
    book = json.loads(practice_files(assignment, 1)["own.ipynb"])

    def told(judged, answers):
        files = {"own.ipynb": json.dumps(filled(book, None, answers)).encode()}
        how = {"hints_only": True, "is_practice": True}
        result = grade_submission(
            judged, checks_of(judged), launch(), Submission("s1", files), **how
        )
        return hints_of(judged, result, is_practice=True)

    for student in ("s1", "s2"):
        answers = by_hand(scale_of(student))
        assert told(assignment, answers).earned == 2
        assert told(assignment, answers) == told(redrawn, answers)
