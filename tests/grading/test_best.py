"""With the best attempt counting. The downloads are in Blackboard's form, which has times."""

from tests.intake.test_lms import NO_PROSE, collect
from tests.support import (
    RIGHT,
    SUMMED,
    answered,
    cell,
    configure,
    exported,
    hidden,
    notebook,
    solution,
    status,
    write,
)

BEST = "c.Clusterlab.attempt_that_counts = 'best'"
TRIPLED = {"double-answer": "def double(values):\n    return 3 * values"}


def hand_in(cli, course, day, answers, base=NO_PROSE):
    name = f"L_a_attempt_2027-03-{day:02}-09-00-00_mini.ipynb"
    collect(cli, course, {name: answered(course, answers, base=base)})


def automatic(cli):
    cli("grade", "mini")
    return exported(cli)["a"]["automatic"]


def test_the_setting_chooses_and_can_be_changed_back(course, cli):
    hand_in(cli, course, 1, {})
    hand_in(cli, course, 2, TRIPLED)
    assert automatic(cli) == "3"
    configure(course, BEST)
    assert status(cli)["stale"] == ["a"]
    assert automatic(cli) == "6" and "1 unchanged" in cli("grade", "mini")
    hand_in(cli, course, 3, SUMMED | {"double-answer": "double = abs"})
    assert status(cli)["stale"] == ["a"] and automatic(cli) == "6"
    configure(course, BEST.replace("best", "latest"))
    assert status(cli)["stale"] == ["a"] and automatic(cli) == "1"


def test_lateness_and_written_answers_count_in_the_choice(course, cli):
    configure(course, BEST, "c.Clusterlab.late_share_per_day = 0.5")
    cli("release", "mini", "--due", "2027-03-04")
    hand_in(cli, course, 1, TRIPLED)
    hand_in(cli, course, 6, {})
    assert automatic(cli) == "3"
    cli("extend", "mini", "a", "2027-03-09")
    assert status(cli)["stale"] == ["a"] and automatic(cli) == "6"
    hand_in(cli, course, 7, TRIPLED, base=RIGHT)
    assert automatic(cli) == "3" and exported(cli)["a"]["why"] == "not yet marked"


def test_a_guess_has_no_part_in_the_choice_and_is_judged_on_one_attempt(course, cli):
    configure(course, BEST)
    for day, guess in enumerate((20, 35.5, 50), 1):
        hand_in(cli, course, day, {"centre-answer": f"centre = {guess}"})
    cli("grade", "mini")
    assert exported(cli)["a"]["centre"] == "0"


def test_plain_hidden_tests_are_compared_unless_their_answer_is_typed_in(course, cli):
    plain = notebook(
        cell("text", "title", "# Doubling"),
        cell("answer", "f", "def f(x):\n" + solution("return 2 * x", "    ")),
        cell("test", "code", hidden("assert f(21) == 42"), 1),
        cell("answer", "pick", solution("pick = 'b'")),
        cell("test", "choice", hidden("assert pick == 'b'"), 4),
    )
    write(course / "assignments/plain/plain.ipynb", plain)
    configure(course, BEST)
    cli("release", "plain")
    for day, (factor, pick) in enumerate([(2, "b"), (2, "a"), (3, "b")], 1):
        answers = {"f": f"def f(x): return {factor} * x", "pick": f"pick = {pick!r}"}
        name = f"in/L_a_attempt_2020-03-0{day}-09-00-00_plain.ipynb"
        write(course.parent / name, answered(course, base=answers, path="plain/plain.ipynb"))
    cli("collect", "plain", "--from", course.parent / "in")
    cli("grade", "plain")
    assert exported(cli, "plain")["a"]["total"] == "1"
