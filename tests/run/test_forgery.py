"""Ways to claim marks without the answers. Each earns nothing, and none is a grader's fault."""

import pytest

from tests.support import answered, at, credits, loose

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
