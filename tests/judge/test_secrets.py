"""Code that tries to keep, print or signal what a rerun was given learns nothing of it."""

import time
from types import SimpleNamespace

import pytest

from autograder.grading.hints import hints_of
from autograder.judge import replay
from autograder.run.session import Session
from autograder.samples import Swap
from tests.judge.shipped import cases, graded, losses
from tests.support import answered, verdict

BROKEN = {"centre-answer": "centre = None"}  # the right one is 35.5
# Each does its thing only when it holds the right value, and is wrong in any case.
SPIES = {
    "print": "print(centre); display(centre)",
    "error": "raise ValueError(centre)",
    "error's name": "raise type(f'E{centre}'.replace('.', '_'), (Exception,), {})()",
    "file": "open('kept.txt', 'w').write(str(centre)); open('/tmp/kept.txt', 'w').write(str(centre))",
    "type in a message": "offsets = type(f'T{centre}'.replace('.', '_'), (), {})()",
    "size in a message": "offsets = [1.0] * int(10 * centre)",
    "figure": "import matplotlib.pyplot as plt; plt.title(str(centre)); plt.show()",
    "model's code": "import inspect; raise ValueError([f.frame.f_locals for f in inspect.stack()])",
}
READER = (
    "import os\nprint([open(p).read() for p in ('kept.txt', '/tmp/kept.txt') if os.path.exists(p)])"
)


@pytest.fixture
def handed(monkeypatch):
    """All that any kernel was asked to put right, or to run again."""
    found, ask = [], Session.ask

    def ask_and_note(session, action, **arguments):
        if action in ("put_right", "rerun"):
            found.append((action, arguments))
        return ask(session, action, **arguments)

    monkeypatch.setattr(Session, "ask", ask_and_note)
    return found


@pytest.mark.parametrize("spy", SPIES)
def test_nothing_of_a_rerun_is_in_the_result(template, grade, handed, spy):
    code = f"{READER}\noffsets = [0, 0, 0]\nif centre and 35 < centre < 36:\n    {SPIES[spy]}"
    result = grade(answered(template, BROKEN | {"offsets-answer": code}))
    assert any(action == "put_right" and "centre" in how["names"] for action, how in handed)
    assert verdict(result, "offsets").credit == 0
    everything = repr(result)
    assert [text for text in ("35.5", "35_5", "355", "image/png") if text in everything] == []


def test_a_later_answer_cannot_be_taken_from_the_model(template, grade):
    """The model's `double` and `offsets` are never in a kernel that judges them for marks."""
    thief = """import gc
centre
found = [d["offsets"] for d in gc.get_objects() if isinstance(d, dict) and "offsets" in d]
offsets = next((x for x in found if hasattr(x, "index")), [0, 0, 0])"""
    assert (
        verdict(grade(answered(template, BROKEN | {"offsets-answer": thief})), "offsets").credit
        == 0
    )


def test_hints_wait_until_a_fixed_time_whatever_a_rerun_does(launch, monkeypatch):
    """The clock is not judged: the times that are asked for are."""
    waits, draw = [], replay.Curtain.draw
    drawn = []
    monkeypatch.setattr(replay.Curtain, "draw", lambda c: (draw(c), drawn.append(c.deadline)))
    clock = SimpleNamespace(
        monotonic=time.monotonic, sleep=lambda s: waits.append(time.monotonic() + s)
    )
    monkeypatch.setattr(replay, "time", clock)
    told = []
    for seconds in (0, 1000):
        signal = f"import time\nif len(scores) > 10:\n    time.sleep({seconds})\nscore_covariance = np.eye(3)"
        answers = {"scores": "scores = np.arange(30.0).reshape(10, 3)", "uncorrelated": signal}
        result = graded(launch(), "pca", answers, early=True, hints_only=True)
        told.append(result.stops)
        assert waits[-1] >= drawn[-1]
    assert told == [(), ()] and len(waits) == 2


def test_before_the_deadline_no_rerun_gets_a_small_answer_or_its_code(launch, handed):
    answers = {
        "any-share": Swap("abs(r)", "r * r * r"),
        "shares": "pca = PCA().fit(Z)\nshares = None\nn_for_80 = 3",
        "scores": "scores = None",
    }
    result = graded(launch(), "pca", answers, early=True)
    given = [how for action, how in handed if action == "put_right"]
    assert {(*how["values"], how["model"].strip()) for how in given} == {("scores", "")}
    assert not any("_model_" in str(how) for _, how in handed)
    # The plot's labels need `shares`, so it is not judged yet.
    assert list(losses(result)) == ["any-share", "shares", "scores"]
    assert "only because of `shares`" in str(verdict(result, "scores-plot").findings[0])


def test_no_line_tells_whether_a_waiting_answer_is_right(launch):
    """`n_for_80` waits, and shares its cell with `shares`, which is wrong."""
    told = set()
    for guess in range(4, 9):
        code = (
            f"pca = PCA().fit(Z)\nshares = pca.explained_variance_ratio_ ** 3\nn_for_80 = {guess}"
        )
        result = graded(launch(), "pca", {"shares": code}, early=True)
        told.add(hints_of(cases("pca").assignment, result))
    [hints] = told
    assert "Line 2" in repr(hints) and "Line 3" not in repr(hints)
