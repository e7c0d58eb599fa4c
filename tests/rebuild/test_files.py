"""Which of the files handed in is graded, and why none can be."""

import base64
import codecs
import io
import json

import matplotlib.pyplot as plt
import numpy as np
import pytest

from tests.support import (
    answered,
    as_bytes,
    assert_whole,
    cell,
    credits,
    exported,
    loose,
    notebook,
    submit,
    write,
)


@pytest.mark.parametrize(
    "name", ["mini (2).ipynb", "work/Final.IPYNB", "mini.ipynb.txt", "mini.json"]
)
def test_a_renamed_file_beside_an_untouched_one(template, grade, name):
    result = grade({name: answered(template), "mini.ipynb": answered(template, base={})})
    assert_whole(result)
    assert result.sources == (name,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark(template, grade, encoding):
    assert_whole(grade({"mini.ipynb": codecs.encode(json.dumps(answered(template)), encoding)}))


def test_their_own_module_is_there_and_their_own_data_is_not(template, grade):
    book = answered(template, {"centre-answer": "from helper import mean\ncentre = mean(points.x)"})
    helper = "mean = lambda values: values.mean()"
    assert_whole(grade({"mini.ipynb": book, "helper.py": helper, "points.csv": "x\n1\n"}))


def test_what_cannot_be_graded_has_a_cause_and_no_marks(template, grade):
    good = answered(template)
    other = notebook(
        cell("text", "title", "# Regression"), cell("answer", "centre-answer", "b = 1")
    )
    cases = {
        "broken JSON": {"mini.ipynb": as_bytes(good)[:-40]},
        "is a PDF": {"mini.ipynb": b"%PDF-1.7"},
        "is a web page": {"mini.ipynb": "<!doctype html>"},
        "is empty": {"mini.ipynb": ""},
        "not a notebook's": {"mini.ipynb": "[1]"},
        "only: `mini.pdf`": {"mini.pdf": b"%PDF-1.7"},
        "not the notebook of mini": {"mini.ipynb": other},
        "different versions": {"a.ipynb": good, "b.ipynb": answered(template, {"why": "Other."})},
        "may be an older version": {"mini.ipynb": "{", "mini-Copy1.ipynb": good},
        "No other file answers": {"mini.ipynb": answered(template, base={}), "mine.ipynb": "{"},
        "over 1,000 cells": {"mini.ipynb": notebook(*[loose("1")] * 1001)},
    }
    for cause, files in cases.items():
        result = grade(files)
        assert cause in result.problem and not result.graded and not result.grader_fault


@pytest.mark.parametrize("name", ["answers.py", "mini.html", "inner.zip", "scan.pdf", "README.md"])
def test_an_untouched_notebook_beside_other_work_needs_a_decision(template, course, cli, name):
    write(submit(course, "s1", base={}).parent / name, "centre = 35.5")
    assert f"The work may be in `{name}`" in cli("grade", "mini", ok=False)
    assert exported(cli)["s1"]["total"] == ""
    cli("grade", "mini", "--student", "s1", "--use", "mini.ipynb")
    assert exported(cli)["s1"]["automatic"] == "0"


def test_the_released_folder_handed_back_untouched_is_blank(template, grade):
    files = {path.name: path.read_bytes() for path in (template / "release/mini").iterdir()}
    assert set(credits(grade(files | {"empty.py": ""})).values()) == {0}


def photograph(side):
    pixels = np.random.default_rng(side).integers(0, 255, (side, side, 3), dtype=np.uint8)
    plt.imsave(buffer := io.BytesIO(), pixels, format="png")
    return buffer.getvalue()


@pytest.mark.parametrize("side", [20, 600])
@pytest.mark.parametrize(
    "text",
    [
        "![image.png](data:image/png;base64,{encoded})",
        '<img width="400" src="data:image/png;base64,{encoded}">',
        "![image.png](attachment:my%20image.png)",
        "<img src='attachment:my image.png' />",
        "![](photos/IMG%201.PNG)",
        "YOUR ANSWER HERE",
    ],
)
def test_a_photograph_is_graded_and_shown(course, cli, page, text, side):
    encoded = base64.b64encode(photograph(side)).decode()
    book = answered(course, {"why": text.format(encoded=encoded)})
    if "attachment" in text:
        book["cells"][-1]["attachments"] = {"my image.png": {"image/png": [encoded]}}
    elif "data:" not in text:
        write(course / "submitted/s1/mini/IMG 1.png", photograph(side))
    write(course / "submitted/s1/mini/mini.ipynb", book)
    cli("grade", "mini")
    assert (row := exported(cli)["s1"])["automatic"] == "6" and row["why"] == "not yet marked"
    cli("feedback", "mini", "--allow-unmarked")
    page.goto((course / "feedback/s1/mini/mini.html").as_uri())
    assert page.locator(".answer img").evaluate_all("all => all.map(i => i.naturalWidth)") == [side]
    assert encoded[:20] not in page.inner_text("body")


def test_two_pictures_of_one_name_are_both_shown_and_each_only_once(template, grade):
    book = answered(template, {"why": "![](attachment:image.png)" * 50})
    book["cells"].append(loose("![](attachment:image.png)", "markdown"))
    for one, encoded in zip(book["cells"][-2:], ("AAAA", "BBBB"), strict=True):
        one["attachments"] = {"image.png": {"image/png": encoded}}
    shown = str(grade(book).notebooks)
    assert (shown.count("base64,AAAA"), shown.count("base64,BBBB")) == (1, 1)
