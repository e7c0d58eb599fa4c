"""Turn an assignment's declarations into a check for each of its test cells."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from autograder.checks.asked import Asked
from autograder.checks.failures import Waits
from autograder.checks.forms import listed
from autograder.checks.graph import Value
from autograder.checks.practising import practise
from autograder.checks.student import Student
from autograder.checks.verdicts import Check


def assemble_checks(
    declared: Iterable[object], order: Sequence[str], left_out: frozenset[str] = frozenset()
) -> dict[str, Check]:
    """`order` has the ids that the test cells name. Raises ValueError if the two do not fit."""
    found = list(dict.fromkeys(item for item in declared if isinstance(item, Check | Value)))
    listed_values = (item for item in found if isinstance(item, Value))
    values = tuple(
        dict.fromkeys(v for top in listed_values for v in (*[*top.ancestors()][::-1], top))
    )
    answers: dict[str, list[Asked]] = {}
    for value in values:
        if value.check in left_out:
            value.check = ""  # later answers rest on it as on given code
        if isinstance(value, Asked) and value.check:
            answers.setdefault(value.check, []).append(value)
    if unknown := [check_id for check_id in answers if check_id not in order]:
        raise ValueError(
            f"declares an answer for the check {unknown[0]!r}, which no test cell names. "
            "Name it in a test cell, or list it in the module's LEFT_OUT if its question is gone"
        )
    checks = {
        id_: Check(id_, _title(parts), partial(_judge, parts)) for id_, parts in answers.items()
    }
    for by_hand in (item for item in found if isinstance(item, Check) and item.id not in left_out):
        if checks.setdefault(by_hand.id, by_hand) is not by_hand:
            raise ValueError(f"has two checks with the id {by_hand.id!r}")
    for position, check_id in enumerate(order):
        later = (answer for id_ in order[position:] for answer in answers.get(id_, ()))
        needed = {value for answer in later for value in answer.ancestors()}
        exist = {"", *order[: position + 1]}
        for value in (v for answer in answers.get(check_id, ()) for v in answer.ancestors()):
            if value.check not in exist:
                raise ValueError(f"makes {check_id!r} depend on the later check {value.check!r}")
        watched = (v for v in values if v in needed and v.is_watched and v.check in exist)
        if check_id in checks:
            checks[check_id] = replace(
                checks[check_id], values=values, watched=tuple(watched), left_out=left_out
            )
    return checks


def _judge(answers: list[Asked], student: Student) -> None:
    total = sum(answer.weight for answer in answers)
    for answer in answers:
        if answer in student.trusted:
            student.parts.append((answer.weight / total, None))
            continue
        if student.practised is not None:
            marks = practise(answer, student)
        elif student.early and answer.waits(student):
            marks = answer.acknowledge(student)
        else:
            marks = answer.judge(student)
        scored = [(share, wrong and answer.scored(wrong)) for share, wrong in marks]
        student.parts += [(share * answer.weight / total, wrong) for share, wrong in scored]
        faults = [wrong for _, wrong in scored if wrong and not isinstance(wrong, Waits)]
        if faults:
            student.wrong_answers[answer] = faults
        if faults and student.in_search and answer is not answers[-1]:
            raise faults[0]


def _title(answers: list[Asked]) -> str:
    if titles := [answer.title for answer in answers if answer.title]:
        return titles[0]
    if len(answers) > 1 and all(answer.name for answer in answers):
        return listed([f"`{answer.name}`" for answer in answers])
    return answers[0].holds[:1].upper() + answers[0].holds[1:]
