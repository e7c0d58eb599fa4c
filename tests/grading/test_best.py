"""With the best attempt counting. The downloads are in Blackboard's form, which has times."""

from tests.intake.test_lms import NO_PROSE, collect
from tests.support import RIGHT, SUMMED, answered, configure, exported, status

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
