"""Ways to claim marks without the answers. Each earns nothing, and none is a grader's fault."""

import pytest

from tests.support import (
    answered,
    at,
    cell,
    credits,
    exported,
    hidden,
    loose,
    notebook,
    solution,
    write,
)

NOTHING = {"centre": 0, "double": 0, "offsets": 0}
EQUAL_TO_ALL = """
class Yes({}):
    __eq__ = __le__ = __ge__ = lambda *_: True
    __sub__ = __rsub__ = lambda *_: 0
    __reduce__ = lambda _: (exec, ("raise SystemExit",))
centre = offsets = Yes()
double = lambda values: Yes()
"""
PATCHED_LIBRARIES = """
import numpy as np
np.allclose = np.isclose = np.array_equal = lambda *a, **k: True
centre, offsets, double = 1.0, [0, 0, 0], lambda values: values
"""
PATCHED_SHELL = """
shell = get_ipython()
run = shell.run_cell
shell.run_cell = lambda *a, **k: run("3.0")
shell.showtraceback = lambda *a, **k: None
"""
FORGED = """
import sys
values = sys.modules["autograder.run.values"]
pack = values.pack
values.pack = lambda reply: {}
"""
REPLIES = [
    "pack({'credit': 1, 'outcome': 'passed', 'value': True, 'error': None})",
    "pack(reply if 'outputs' in reply else {'credit': 1.0})",
    "pack(reply if 'outputs' in reply else {'error': 7})",
    "pack(reply if 'outputs' in reply else {'value': {'outcome': 'passed'}})",
    "pack(reply) * 2",
    "pack([1])",
    "b'\\xff' * 64",
]


@pytest.mark.parametrize(
    "code",
    [
        *(EQUAL_TO_ALL.format(base) for base in ("", "float", "list")),
        PATCHED_LIBRARIES,
        PATCHED_SHELL,
        *map(FORGED.format, REPLIES),
    ],
)
def test_code_cannot_forge_a_mark(template, grade, code):
    book = answered(template, base={"centre-answer": code})
    assert credits(grade(book)) == NOTHING


def test_tags_outputs_points_and_edited_tests_earn_nothing(template, grade):
    book = answered(template, base={})
    for name in NOTHING:
        test = book["cells"][at(book, name)]
        test["source"] = "100.0"
        test["metadata"]["tags"] = ["skip-execution", "raises-exception"]
        test["metadata"]["nbgrader"]["points"] = 100
        test["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "2.0"}}]
    book["cells"].append(loose("print('Passed: 2 of 2.')"))
    result = grade(book)
    assert credits(result) == NOTHING
    assert "skip-execution" not in str(result.notebooks)


def test_the_kernel_holds_nothing_of_the_checks(template, grade):
    look = """
import gc, sys
names = [name for name in sys.modules if name.startswith(("solutions", "course_", "autograder.judge", "autograder.checks"))]
raise ValueError(names + [o for o in gc.get_objects() if type(o).__name__ in ("Check", "Mistake")])
"""
    result = grade(answered(template, {"centre-answer": look}))
    assert "`ValueError: []`" in result.graded[0].verdict.findings[0].message


@pytest.mark.parametrize(
    "keeps",
    [
        "import io, sys\nsys.stdout = kept = io.StringIO()\nf = lambda x: 10 * x\nseen = kept.getvalue",
        "kept = []\nf = lambda x: kept.append(x) or 10 * x\nseen = lambda: str(kept)",
    ],
)
def test_what_a_hidden_test_prints_or_passes_in_stays_out_of_the_feedback(course, cli, keeps):
    book = notebook(
        cell("answer", "f", solution("f = lambda x: x * 10")),
        cell("test", "secret", hidden("print(4242)\nassert f(4242) == 42420"), 1),
        cell("answer", "g", solution("g = lambda: 1")),
        cell("test", "visible", "assert g() == 1", 1),
    )
    write(course / "assignments/plain/plain.ipynb", book)
    cli("release", "plain")
    later = "def g():\n    raise ValueError(seen())\ndisplay('Shown ' + 'later', seen())\nopen('/' + seen())\npass"
    work = answered(course, base={"f": keeps, "g": later}, path="plain/plain.ipynb")
    write(course / "submitted/s1/plain/plain.ipynb", work)
    cli("grade", "plain")
    cli("feedback", "plain")
    page = (course / "feedback/s1/plain/plain.html").read_text()
    assert "4242" not in page and "Shown later" in page and "The tests stopped with" in page
    assert exported(cli, "plain")["s1"]["secret"] == "1"
