"""Which of the files handed in is graded, and why none can be."""

import codecs
import json

import pytest

from tests.support import (
    answered,
    as_bytes,
    assert_whole,
    cell,
    loose,
    notebook,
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
