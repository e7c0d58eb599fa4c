"""Edits can be listed for any code, keep to their own place, and are nearly all valid Python."""

import ast
import inspect
import textwrap

import pytest

from autograder.course.notebook import Kind
from autograder.judge.edits.code import code_of
from autograder.judge.edits.ranking import MOST_EDITS, ranked_edits
from autograder.judge.edits.suspects import parts_of, setting, suspects
from autograder.judge.edits.transplants import transplants
from autograder.judge.edits.vocabulary import vocabulary_of
from autograder.judge.needs import statements_behind
from autograder.rebuild.python import binds
from autograder.samples.simulate import answer_in
from tests.judge.shipped import cases

ODD = [
    "if x: y = 1; z = 2\nelif w: y = 3\nelse:\n\tfor i in x: y = f'{i!r:>{w}} é {x[0] + 1}'",
    "y = (\n  a\n  + b  # note\n)[::2, ..., None]\ndel a\nwith open(y) as f, g: pass",
    "@decorated\nasync def y(*a, b=1, **k):\n    return await a[0](*a, **k) if (n := 1) else -b",
    "class y:\n    def m(self):\n        'doc'\n        yield from self.t[1:][:-1]",
    "match a:\n    case [1, *b] if b: y = {**a, 1: 2}\ntry: y = 1\nexcept E: y = lambda: ()",
    "%time y = 1\ny = 'one' 'two' % 1e400 // 2j\nwhile True: break\ny: int = a < b < c or not d",
    "y = (a)(b)(c=1).d\nfor i in range(): y += i\nprint(*y); y.z = sum(v for v in y)",
    inspect.getsource(textwrap.dedent),
]
WORDS = vocabulary_of("Use `x`, 'word' and 0.5.", "", {"x": ("table", 3), "np": ("module", 0)})


def share_valid(source):
    code = code_of(0, source)
    names = sorted(binds(source))
    [code] = statements_behind([code], names)
    parts = parts_of([code])
    assert set(suspects(parts, setting(parts, names), (), [])) <= set(parts)
    edits = ranked_edits([code], "y = x.sum(axis=0)", WORDS, ())
    edits += [edit for part in parts[:3] for edit in transplants(part, code)]
    tried, valid = edits[:: len(edits) // 60 + 1], 0
    for edit in tried:
        assert edit.for_staff() and edit.advice.endswith((".", "?"))
        try:
            valid += bool(ast.parse(edit.text_on(code)))
        except SyntaxError:
            continue
    return valid / len(tried) if tried else 1


@pytest.mark.parametrize("source", ODD, ids=range(len(ODD)))
def test_odd_code(source):
    assert share_valid(source) > 0.5


@pytest.mark.parametrize(
    "name", ["kmeans-by-hand", pytest.param("geodemographics", marks=pytest.mark.slow)]
)
def test_the_samples(name):
    found = cases(name)
    cells = [cell for cell in found.assignment.notebooks[0].cells if cell.kind is Kind.ANSWER]
    samples = filter(None, found.samples.values())
    sources = {answer_in(cell, sample) for sample in samples for cell in cells}
    shares = [share_valid(source) for source in sorted(sources) if code_of(0, source)]
    assert sum(shares) / len(shares) > 0.95


def test_long_code_gets_a_limited_list():
    source = "\n".join(f"a{n} = a{n - 1} + a{n // 2} * x" for n in range(1, 300))
    assert len(ranked_edits([code_of(0, source)], "", WORDS, ())) == MOST_EDITS
