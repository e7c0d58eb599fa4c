"""Work that needs what the grader lacks is held for staff, and other wrong work is not."""

import json
import sys

import pytest

from autograder.model.results import Outcome
from tests.intake.test_lms import NO_PROSE
from tests.support import (
    RIGHT,
    SUMMED,
    answered,
    at,
    cell,
    configure,
    exported,
    loose,
    mark_in_formgrader,
    named_test,
    shell,
    solution,
    status,
    submit,
    verdict,
    write,
)

# No course has this package, whereas one may well have statsmodels.
BY_PACKAGE = "import their_stats as ts\nfit = ts.Mean(points['x'])\ncentre = fit.value"
NEWER = f"{sys.version_info.major}.{sys.version_info.minor + 1}"
PLOT_CHECK = """
from autograder import checks

table = checks.Given(lambda: pd.DataFrame(dict.fromkeys("xy", [11.5, 23.25, 71.75])), name="t")
plot = checks.ScatterPlot(of=table, check="plot")
"""


def outcomes(result):
    return {one.cell_id: one.verdict.outcome for one in result.graded if one.cell_id != "why"}


def held(result):
    return {name for name, outcome in outcomes(result).items() if outcome is Outcome.HELD}


def saved_with(book, version):
    book["metadata"]["language_info"] = {"name": "python", "version": f"{version}.1"}
    return book


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"centre-answer": BY_PACKAGE}, {"centre"}),
        ({"centre-answer": "from their_stats.api import *\ncentre = mean(points)"}, {"centre"}),
        (
            {"centre-answer": "import their_stats\npoints['y'] = their_stats.f(points)\ncentre = points['y'].mean()"},
            {"centre"},
        ),
        (
            {"double-answer": "def double(values):\n    import their_stats\n    return their_stats.twice(values)"},
            {"double"},
        ),
        (
            {"double-answer": "from their_stats import jit\n@jit\ndef double(values):\n    return 2 * values"},
            {"double"},
        ),
        ({"offsets-answer": "import their_stats\noffsets = their_stats.demean(points.x)"}, {"offsets"}),
    ],
)  # fmt: skip
def test_only_the_answers_that_rest_on_a_missing_package_are_held(
    template, grade, answers, expected
):
    result = grade(answered(template, answers))
    assert held(result) == expected
    for name in outcomes(result):
        found = verdict(result, name)
        assert "their_stats" in found.staff_note if name in expected else found.credit == 1


@pytest.mark.parametrize(
    ("own_cell", "answer"),
    [
        ("import theirs\ndef add(x):\n    offsets.append(theirs.f(x))", "offsets = []\nfor x in points.x:\n    add(x)"),
        ("import theirs\ndef fill(out):\n    out[:] = theirs.f()", "offsets = [0, 0, 1]\nfill(offsets)"),
        ("import theirs\noffsets = []\ndef add():\n    offsets.extend(theirs.f())\nadd()", "print(offsets)"),
        ("from theirs import *", "offsets = []\nfor x in points.x:\n    offsets.append(demean(x))"),
        ("try:\n    import theirs as t\nexcept ImportError:\n    print('Install it')", "offsets = t.f(points)"),
        ("try:\n    from theirs import f\nexcept ImportError:\n    f = None", "offsets = f(points)"),
        ("import importlib\nt = importlib.import_module('theirs')", "offsets = t.f(points)"),
        ("library = eval('lambda: p' + 'a.f()')", "offsets = library()"),
    ],
)  # fmt: skip
def test_a_missing_package_is_followed_however_it_is_used(template, grade, own_cell, answer):
    book = answered(template, {"offsets-answer": answer})
    book["cells"].insert(at(book, "setup") + 1, loose(own_cell))
    assert held(grade(book)) == {"offsets"}


@pytest.mark.parametrize(
    "code",
    [
        "import their_stats\ncentre = points['x'].sum()",
        "try:\n    import theirs\nexcept ImportError:\n    pass\ncentre = points['x'].sum()",
        "centre = pionts['x'].mean()",
        "import nunpy as np\ncentre = np.mean(points['x'])",
        "from sklearn.cluster import Kmeans\ncentre = Kmeans(1)",
        "centre = points['x'].average()",
        "centre = points['x'].mean(",
    ],
)
def test_a_slip_of_the_student_s_own_is_not_held(template, grade, code):
    result = grade(answered(template, {"centre-answer": code}))
    assert not held(result) and verdict(result, "centre").credit == 0


def test_a_call_that_ran_in_the_student_s_version_of_a_library_is_held(template, grade):
    book = answered(template, {"offsets-answer": "offsets = points['x'].sub(centre, new=True)"})
    assert not held(grade(book))
    book["cells"][at(book, "offsets-answer")]["execution_count"] = 4
    book["cells"][at(book, "offsets")]["execution_count"] = 5
    assert held(grade(book)) == {"offsets"}


def test_syntax_and_names_of_a_later_python_are_held(template, grade):
    code = "import math\noffsets = math.of_a_later_python(points.x)"
    book = answered(template, {"offsets-answer": code})
    assert held(grade(book)) == held(grade(saved_with(book, NEWER))) == {"offsets"}
    assert not held(grade(saved_with(book, "3.9")))
    generic = {"double-answer": "def double[T](values: T) -> T:\n    return 2 * values"}
    found = verdict(grade(answered(template, generic)), "double")
    assert found.credit == 1 if sys.version_info >= (3, 12) else "newer Python" in found.staff_note


def test_held_work_has_no_total_until_staff_mark_it(course, cli):
    submit(course, "ana", {"offsets-answer": BY_PACKAGE + "\noffsets = fit.rest"}, base=NO_PROSE)
    submit(course, "ben", SUMMED, base=NO_PROSE)
    printed = " ".join(cli("grade", "mini").split())
    assert "ana (offsets)" in printed and "install it beside clusterlab" in printed
    assert status(cli)["unmarked"] == ["ana"] and "their_stats" in cli("export", "mini", ok=False)
    assert [row["total"] for row in exported(cli).values()] == ["", "4"]
    mark_in_formgrader("ana", "offsets", 1)
    assert exported(cli)["ana"]["total"] == "6" and "2 unchanged" in cli("grade", "mini")


@pytest.mark.slow
def test_held_work_is_graded_once_the_package_is_there(course, cli, tmp_path):
    code = f"import sys; sys.path.append({str(tmp_path / 'site')!r})\n{BY_PACKAGE}"
    (tmp_path / "site").mkdir()
    configure(course, f"c.Clusterlab.readable_paths = [{str(tmp_path / 'site')!r}]")
    submit(course, "ana", {"centre-answer": code}, base=NO_PROSE)
    assert "Held for staff" in shell("clusterlab", "grade", "mini", cwd=course)
    package = "class Mean:\n    def __init__(self, values):\n        self.value = values.mean()"
    write(tmp_path / "site/their_stats.py", package)
    shell("clusterlab", "grade", "mini", cwd=course)
    assert exported(cli)["ana"]["total"] == "6"


@pytest.mark.parametrize(
    ("code", "score"),
    [
        ("import plotly.express as px\npx.scatter(points, x='x', y='x').show()", "not yet marked"),
        ("pd.options.plotting.backend = 'plotly'\npoints.plot.scatter('x', 'x')", "1"),
        ("# I did not use plotly\npoints.head()", "0"),
        ("import plotly\npoints.plot.scater('x', 'x')", "0"),
    ],
)
def test_a_plot_from_another_library_is_held_unless_it_can_be_drawn(course, cli, code, score):
    book = json.loads((course / "assignments/mini/mini.ipynb").read_text())
    book["cells"] += [
        cell("text", "plot-question", "### 5. Plot `x` against itself ({{points}})"),
        cell("answer", "plot-answer", solution("points.assign(y=points.x).plot.scatter('x', 'y')")),
        named_test("plot", "", 1),
    ]
    write(course / "assignments/mini/mini.ipynb", book)
    path = course / "solutions/checks/mini.py"
    write(path, path.read_text() + PLOT_CHECK)
    cli("release", "mini")
    submit(course, "ana", {"plot-answer": code}, base=NO_PROSE)
    assert ("from plotly" in " ".join(cli("grade", "mini").split())) == (not score.isdigit())
    assert exported(cli)["ana"]["plot"] == score


@pytest.mark.parametrize(("version", "warns"), [(NEWER, True), ("3.9", False)])
def test_grade_says_when_notebooks_were_saved_with_a_newer_python(course, cli, version, warns):
    write(course / "submitted/ana/mini/mini.ipynb", saved_with(answered(course, RIGHT), version))
    assert (f"install clusterlab on Python {NEWER}" in cli("grade", "mini")) == warns
