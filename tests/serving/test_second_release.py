"""A student who has an earlier copy is told, and gets the new notebook with their answers in it."""

import json
import re
from html import unescape

import nbformat
import pytest
import requests

from autograder.course.folder import open_course
from autograder.model.submission import Submission
from autograder.rebuild.updated import updated_notebooks
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from tests.making.test_mending import add_spread, change
from tests.serving.site import checked, serving, until, upload, words
from tests.serving.test_serve import enrol
from tests.support import (
    RIGHT,
    answered,
    as_bytes,
    at,
    home_with_exchange,
    loose,
    notebook,
    shell,
    write,
)


def release_again(course, cli, remove=""):
    change(course, remove=remove)
    add_spread(course)
    cli("release", "mini")


def sources(content):
    book = nbformat.reads(content.decode(), 4)
    nbformat.validate(book)
    return [(cell.id, cell.source) for cell in book.cells]


@pytest.mark.parametrize("is_stripped", [False, True])
def test_the_new_notebook_has_all_that_the_student_wrote(course, cli, is_stripped):
    work = answered(course)
    work["cells"].insert(at(work, "centre-answer") + 1, loose("print('my own cell')"))
    for one in work["cells"] if is_stripped else ():
        one["metadata"] = {}
        one.pop("id", None)
    release_again(course, cli, remove="offsets")
    with open_gradebook(opened := open_course(course)) as book:
        assignment = released_assignment(opened, book, "mini")
    [updated] = updated_notebooks(assignment, Submission("", {"mine.ipynb": as_bytes(work)}))
    cells, texts = dict(sources(updated.content)), [text for _, text in sources(updated.content)]
    assert all(cells[name] == RIGHT[name] for name in ("centre-answer", "double-answer", "why"))
    assert texts[texts.index(RIGHT["centre-answer"]) + 1] == "print('my own cell')"
    assert RIGHT["offsets-answer"] in texts and "offsets-question" not in cells
    assert "NotImplementedError" in cells["spread-answer"] and "hidden_check" not in str(cells)
    assert "BEGIN SOLUTION" not in str(cells) and "balances" not in str(cells)
    assert not updated_notebooks(assignment, Submission("", {"mini.ipynb": updated.content}))


@pytest.mark.slow
def test_the_student_s_page_tells_of_it_and_has_the_notebook(course, cli):
    enrol(course, "s1", "s2")
    with serving(course) as server:
        link = server.link(course, "s1")
        upload(link, answered(course))
        assert "has changed" not in checked(link)
        release_again(course, cli)
        assert "The spread" in checked(link) and "changed" in requests.get(link + "..").text
        new = requests.get(link + "updated/mini.ipynb").content
        assert dict(sources(new))["why"] == RIGHT["why"]
        assert requests.get(server.link(course, "s2") + "updated/mini.ipynb").status_code == 404
        upload(link, new)
        assert "since the copy that you handed in" not in checked(link)


@pytest.mark.slow
def test_the_exchange_s_one_page_of_hints_tells_how_to_get_it(course, cli, tmp_path):
    home = home_with_exchange(course, tmp_path)
    cli("release", "mini")
    write(home / "mini/mini.ipynb", answered(course))
    write(home / "mini/Untitled.ipynb", notebook(loose("1 + 1")))
    with serving(course):
        shell("nbgrader", "submit", "mini", "--student", "s1", cwd=home)
        sent = until(lambda: next(tmp_path.glob("exchange/course/feedback/*.html"), None))
        release_again(course, cli)
        until(lambda: "The spread" in sent.read_text())
    shell("nbgrader", "fetch_feedback", "mini", "--student", "s1", cwd=home)
    [page] = home.glob("mini/feedback/*/*.html")
    text = page.read_text()
    assert page.name == "mini.html" and "points checked" in words(text)
    shell("sh", "-c", unescape(re.search('id="update">(.*?)</pre>', text, re.S)[1]), cwd=home)
    cells = dict(sources((home / "mini/mini.ipynb").read_bytes()))
    assert cells["double-answer"] == RIGHT["double-answer"] and "spread-answer" in cells
    [old] = home.glob("mini-old-*/mini.ipynb")
    assert "spread" not in str(json.loads(old.read_text()))
