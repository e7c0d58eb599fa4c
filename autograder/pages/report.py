"""What the class found hard and what it misunderstood, for planning the next lesson."""

import secrets
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from autograder.course.assignment import Assignment, Question
from autograder.model.errors import UserError
from autograder.model.results import Finding, Outcome
from autograder.pages.by_variant import ByVariant
from autograder.pages.copying import similar_pairs
from autograder.pages.render import render
from autograder.record.marks import Mark
from autograder.record.standing import WITHOUT_WORK, Standing, Standings, State

REPORT_START = rb'(?s)<!doctype html>.{,500}href="data:,">\s*<title>[^<]*: class report</title>'
# Below this, a correlation's standard error is above 0.24, and the figure would mislead.
SMALLEST_CLASS = 20
SHARED_BY = 3  # students at least, and a twentieth of the class
BANDS = 10
MOST_PAIRS = 100
MOST_EDITS = 40


@dataclass(frozen=True)
class Item:
    question: Question
    marked: int
    mean_share: float | None
    not_attempted: int
    discrimination: float | None
    why_none: str


@dataclass(frozen=True)
class Group:
    """The students who were told the same thing."""

    finding: Finding
    headings: list[str]
    students: list[str]
    example: str  # the first one's own code


@dataclass(frozen=True)
class Need:
    """One row of "Who needs help"."""

    standing: Standing
    share: float | None  # of the points that are settled, before any late penalty
    mistakes: list[str]


def report_page(
    assignment: Assignment, found: Standings, variants: ByVariant | None, nonce: str = ""
) -> str:
    """Return the page. Totals are by student, as in an export. Questions are by submission."""
    everyone = list(found.people.values())
    graded = [standing for standing in found.owners.values() if standing.marks]
    if not graded:
        raise UserError(f"Nothing is graded yet. Run `clusterlab grade {assignment.id}`.")
    totals = [_shown_total(s) for s in everyone if s.marks or s.total is not None]
    pairs = similar_pairs(assignment, graded)
    return render(
        "report.html",
        assignment=assignment,
        everyone=everyone,
        graded=graded,
        counts=head_count(everyone),
        unmarked=sum(bool(mark.unmarked) for standing in graded for mark in standing.marks),
        median=statistics.median(totals) if totals else None,
        bands=score_bands(totals, assignment.points),
        items=item_statistics(assignment, graded),
        mistakes=known_mistakes(graded),
        edits=mending_edits(graded),
        shared=unexplained_answers(graded),
        shared_by=_least_shared(graded),
        smallest_class=SMALLEST_CLASS,
        needs=who_needs_help(assignment, everyone),
        findings_of=findings_of,
        shown_total=_shown_total,
        pairs=pairs[:MOST_PAIRS],
        variants=variants,
        more_pairs=len(pairs[MOST_PAIRS:]),
        names={standing.person.id: standing.person.name for standing in graded},
        nonce=nonce or secrets.token_hex(),
    )


def head_count(everyone: list[Standing]) -> dict[str, int]:
    """Count each student once. A ruling, and a lack of work, have the export's own words."""
    counts = dict.fromkeys(("graded", "not graded", State.MISSING), 0)
    for standing in everyone:
        word = "graded" if standing.marks else "not graded"
        if standing.state in (*WITHOUT_WORK, State.EXCUSED, State.GIVEN):
            word = standing.state
        counts[word] = counts.get(word, 0) + 1
    return counts


def who_needs_help(assignment: Assignment, everyone: list[Standing]) -> list[Need]:
    """Return those who handed in nothing, and then the others from the weakest.

    A mark that waits for staff counts neither for a student nor against them.
    """
    needs = []
    for standing in everyone:
        settled = [m for m in standing.marks if m.score is not None and not m.is_requested]
        earned, most = (
            sum(m.score or 0 for m in settled),
            sum(m.question.cell.points for m in settled),
        )
        if standing.state is State.GIVEN:
            earned, most = standing.total or 0, assignment.points
        mistakes = (finding.mistake for mark in standing.marks for finding in findings_of(mark))
        if standing.marks or standing.state in (State.MISSING, State.GIVEN):
            named = list(dict.fromkeys(filter(None, mistakes)))
            needs.append(Need(standing, earned / most if most else None, named))
    return sorted(
        needs, key=lambda n: (n.standing.state is not State.MISSING, n.share is None, n.share or 0)
    )


def findings_of(mark: Mark) -> tuple[Finding, ...]:
    """Return what counts against an answer. Nothing does once it is waived or overridden."""
    has_failed = mark.verdict.outcome in (Outcome.FAILED, Outcome.PARTLY)
    return mark.verdict.findings if has_failed and not mark.is_override else ()


def _shown_total(standing: Standing) -> float:
    """After any late penalty, and so far if it is not finished."""
    return standing.so_far - standing.penalty if standing.total is None else standing.total


def score_bands(totals: list[float], out_of: float) -> list[int]:
    bands = [0] * BANDS
    for total in totals if out_of else ():
        bands[max(0, min(int(round(BANDS * total / out_of, 9)), BANDS - 1))] += 1
    return bands


def item_statistics(assignment: Assignment, graded: list[Standing]) -> list[Item]:
    """Discrimination is a question's correlation with the sum of the other questions."""
    scores = [[mark.score for mark in standing.marks] for standing in graded]
    # A half-marked question would add to some students' sums and not to others'.
    finished = [
        at for at in range(len(assignment.questions)) if all(row[at] is not None for row in scores)
    ]
    items = []
    for at, question in enumerate(assignment.questions):
        own = [score for row in scores if (score := row[at]) is not None]
        rest = [
            round(sum(row[other] or 0 for other in finished if other != at), 6) for row in scores
        ]
        if len(graded) < SMALLEST_CLASS:
            why_none = "class too small"
        elif at not in finished:
            why_none = "not fully marked"
        else:
            why_none = "all scored the same" if 1 in (len(set(own)), len(set(rest))) else ""
        items.append(
            Item(
                question,
                len(own),
                statistics.fmean(own) / question.cell.points
                if own and question.cell.points
                else None,
                sum(_is_blank(standing.marks[at]) for standing in graded),
                None if why_none else statistics.correlation(own, rest),
                why_none,
            )
        )
    return items


def _is_blank(mark: Mark) -> bool:
    is_set_aside = mark.is_left_out or mark.question.cell.is_waived
    return mark.outcome == Outcome.NOT_ATTEMPTED and not is_set_aside


def known_mistakes(graded: list[Standing]) -> list[Group]:
    return _groups(graded, lambda _, finding: finding.mistake_id or finding.mistake)


def mending_edits(graded: list[Standing]) -> list[Group]:
    def edit(mark: Mark, finding: Finding) -> Hashable:
        return finding.edit and (mark.question.column, finding.edit)

    return _groups(graded, edit)[:MOST_EDITS]


def unexplained_answers(graded: list[Standing]) -> list[Group]:
    def answer(mark: Mark, finding: Finding) -> Hashable:
        if finding.mistake or finding.line:
            return None
        # A plain test says the same of all wrong answers: their code tells them apart.
        seen = finding.seen if mark.question.cell.check else "".join(mark.answer.split())
        return mark.question.column, finding.message, seen

    return [g for g in _groups(graded, answer) if len(g.students) >= _least_shared(graded)]


def _least_shared(graded: list[Standing]) -> int:
    return max(SHARED_BY, len(graded) // 20)


def _groups(graded: list[Standing], key_of: Callable[[Mark, Finding], Hashable]) -> list[Group]:
    """Return the groups of findings with one key, the largest first. Others have no key."""
    found: dict[Hashable, list[tuple[Finding, str, str, str]]] = defaultdict(list)
    for standing in graded:
        for mark in standing.marks:
            for finding in findings_of(mark):
                if key := key_of(mark, finding):
                    student, heading = standing.person.id, mark.question.heading
                    found[key].append((finding, heading, student, mark.answer))
    groups = [
        Group(
            cases[0][0],
            list(dict.fromkeys(heading for _, heading, _, _ in cases)),
            sorted({student for _, _, student, _ in cases}),
            cases[0][3],
        )
        for cases in found.values()
    ]
    return sorted(groups, key=lambda group: (-len(group.students), group.finding.mistake))
