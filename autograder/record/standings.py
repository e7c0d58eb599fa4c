"""Work out the standings from the facts. Every page, file and message is made from these."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from autograder.formats.points import number
from autograder.record.attempts import first_with_work, latest_of
from autograder.record.counting import counting_attempt, rivals
from autograder.record.facts import HandIn
from autograder.record.lacking import lacking, why_unsettled
from autograder.record.lateness import Lateness, is_ahead, lateness_of, reports_of
from autograder.record.marks import Mark, Marked, marked, scaled_up
from autograder.record.owner_facts import OwnerFacts, PersonFacts, read_class
from autograder.record.released import Record
from autograder.record.results import Results, StoredResult, key_of, read_results
from autograder.record.schemes import read_schemes
from autograder.record.standing import NO_RESULT, WITHOUT_WORK, Standing, Standings, State
from autograder.record.whose_variant import why_not_theirs

STALE = "the work or the checks changed since it was graded"
BEFORE_UPGRADE = "an earlier release of clusterlab graded it, and that result does not hold today"
REPLACED_IN_MOODLE = (
    "Moodle's worksheet shows a later hand-in. "
    "Collect a new download, or give its time with `clusterlab received`."
)
AFTER_SOLUTIONS = (
    "It came in after the worked solutions were written. To count it, give an extension that "
    "covers it. To leave it out, collect again with --assign ENTRY=ignore."
)
NO_MEMBERS = (
    "This group has work, and no members now. Read a list that gives it some, collect its work "
    "again with --assign, or excuse the group."
)
GIVEN_BEFORE = (
    "Staff gave a total before this work arrived. Run `clusterlab give` again. "
    "With `none` for the points, the work counts."
)


def standings(record: Record, only: Collection[str] | None = None) -> Standings:
    """Return everyone's standing, or those of just these students and their groups."""
    found = read_class(record.book, record.assignment.id, only)
    keys = {
        key_of(record.assignment, owner, one)
        for owner in found.by_owner.values()
        for one in owner.hand_ins
    }
    results = read_results(record.book, record.assignment.id, keys)
    schemes = read_schemes(record.book)
    owners: dict[str, Standing] = {}
    people: dict[str, Standing] = {}
    for name, owner in found.by_owner.items():
        shared = _of_work(record, owner, results, schemes)
        members = [_of_person(record, shared, member) for member in owner.members]
        people |= {member.person.id: member for member in members}
        if members:
            owners[name] = _of_group(shared, members)
            continue
        owners[name] = _of_person(record, shared, owner.own)
        if not (owner.is_group and owners[name].state in (*WITHOUT_WORK, State.EXCUSED)):
            people[name] = owners[name]
    return Standings(owners, dict(sorted(people.items())), found.owners)


def _of_work(
    record: Record, owner: OwnerFacts, results: Results, schemes: Mapping[int, str]
) -> Standing:
    """Return what the owner's work comes to, before anything that is ruled for one student."""
    course, assignment, person = record.course, record.assignment, owner.own.person
    if not owner.attempts:
        return Standing(person, owner, _without_work(record, owner), outcome=State.MISSING)
    attempt = counting_attempt(course, assignment, owner, results)
    late = lateness_of(course, owner, attempt)
    last = _last_marked(record, owner, attempt, results, schemes)
    state, why, result = _why_no_marks(record, owner, attempt, results, last)
    if state or not last:
        return Standing(person, owner, state or State.UNGRADED, why, attempt, late, last, result)
    so_far = sum(mark.score or 0 for mark in last.marks) + sum(scaled_up(last.marks).values())
    so_far = round(so_far, 4)
    state, why = _why_no_total(record, owner, last, late)
    total = None if state else round(max(so_far - round(so_far * late.share, 2), 0), 4)
    graded = last, result, last.marks, so_far, total, number(total)
    return Standing(person, owner, state or State.MARKED, why, attempt, late, *graded)


def _without_work(record: Record, owner: OwnerFacts) -> State:
    if owner.times and reports_of(owner).by_worksheet:
        return State.NOT_COLLECTED
    return State.NOT_DUE if is_ahead(record.course, owner.may_have_until) else State.MISSING


def _last_marked(
    record: Record, owner: OwnerFacts, attempt: HandIn, results: Results, schemes: Mapping[int, str]
) -> Marked | None:
    """Return the marks of the attempt that counts. Until it is graded, those of the one before."""
    for one in (attempt, *reversed(owner.hand_ins)):
        if result := results.final.get(key_of(record.assignment, owner, one)):
            lacked = lacking(record.assignment, owner, one, result).certain
            return marked(record.questions, schemes, owner, one, result, lacked)
    return None


def _why_no_marks(
    record: Record, owner: OwnerFacts, attempt: HandIn, results: Results, last: Marked | None
) -> tuple[State | None, str, StoredResult]:
    """Return the state and its cause if the work has no marks, and the result that is current."""
    if owner.times and latest_of(owner.attempts).work in reports_of(owner).replaced:
        return State.UNGRADED, REPLACED_IN_MOODLE, replace(NO_RESULT, problem=REPLACED_IN_MOODLE)
    needed = [
        results.early.get(key_of(record.assignment, owner, one))
        for one in rivals(record.course, owner)
    ]
    needed.append(results.final.get(key_of(record.assignment, owner, attempt)))
    for result in needed:
        if result and result.grader_fault:
            return State.UNGRADED, result.problem, result
    if not last:
        return State.UNGRADED, "not graded yet", NO_RESULT
    if not all(result and result.is_current(record.assignment) for result in needed):
        return State.STALE, BEFORE_UPGRADE if last.result.is_from_upgrade else STALE, NO_RESULT
    return State.UNGRADED if last.result.problem else None, last.result.problem, last.result


def _why_no_total(
    record: Record, owner: OwnerFacts, last: Marked, late: Lateness
) -> tuple[State | None, str]:
    if owner.is_group and not owner.members:
        return State.UNSETTLED, NO_MEMBERS
    if _came_after_solutions(owner, late):
        return State.UNSETTLED, AFTER_SOLUTIONS
    if why := why_not_theirs(record, owner, last.attempt, last.result):
        return State.UNSETTLED, why
    found = lacking(record.assignment, owner, last.attempt, last.result)
    if why := why_unsettled(record.assignment.id, found, last.marks, owner.id):
        return State.UNSETTLED, why
    if why := _unmarked(last.marks):
        return State.UNMARKED, why
    if late.doubt and record.course.late_share_per_day:
        return State.UNTIMED, late.doubt
    return None, ""


def _came_after_solutions(owner: OwnerFacts, late: Lateness) -> bool:
    if not (owner.solutions_out and late.time and late.time > owner.solutions_out):
        return False
    if owner.general_deadline:
        return bool(late.days)
    return not owner.deadline.extension or late.time > owner.deadline.extension


def _unmarked(marks: list[Mark]) -> str:
    by_cause: dict[str, list[str]] = {}
    for mark in marks:
        if mark.unmarked:
            by_cause.setdefault(mark.unmarked, []).append(mark.question.column)
    return "; ".join(f"{', '.join(columns)} ({cause})" for cause, columns in by_cause.items())


def _of_person(record: Record, shared: Standing, own: PersonFacts) -> Standing:
    """Return one student's standing: their owner's, or what staff have ruled for them."""
    whole = shared.facts.own
    standing = _ruled(record, shared, own) or _ruled(record, shared, whole) or shared
    returned, noted = own.returned or whole.returned, own.noted
    if own is whole and not (returned or noted):
        return standing
    standing = replace(
        standing,
        person=own.person,
        group=None if own is whole else whole.person,
        noted=noted.outcome if noted else "",
        is_given_out=bool(noted and (returned or noted.is_from_upgrade)),
        has_feedback=bool(returned),
    )
    if standing.is_given_out and standing.outcome not in ("", standing.noted):
        why = (
            f"The total was {standing.noted}, and would now be {standing.outcome}. "
            f"To accept that, run `clusterlab grade {record.assignment.id} --yes`. "
            "To keep the old one, use `clusterlab give`."
        )
        return replace(standing, state=State.MOVED, waiting_for=why, total=None)
    if standing.state is State.MARKED and returned and returned.digest == standing.digest:
        return replace(standing, state=State.RETURNED)
    return standing


def _ruled(record: Record, shared: Standing, own: PersonFacts) -> Standing | None:
    """Return the standing that an excuse or a given total makes. An excuse comes first."""
    excuse, given = own.excuse, own.given
    if excuse and excuse.is_excused:
        state, total, reason = State.EXCUSED, None, excuse.reason
    elif given and given.points is not None:
        attempt = shared.attempt
        is_other_work = attempt and attempt.files != given.files
        if (
            attempt
            and is_other_work
            and first_with_work(shared.facts.attempts, attempt).id > given.id
        ):
            no_total = replace(shared, total=None, outcome="")
            return replace(no_total, state=State.UNSETTLED, waiting_for=GIVEN_BEFORE)
        # Like a manual mark, it keeps its share when the points change.
        share = given.points / given.out_of if given.out_of else 0
        state, total, reason = State.GIVEN, round(share * record.assignment.points, 4), given.reason
    else:
        return None
    return Standing(
        shared.person,
        shared.facts,
        state,
        attempt=shared.attempt,
        late=Lateness(shared.late.time),
        last_marked=shared.last_marked,
        total=total,
        outcome=number(total) or State.EXCUSED,
        ruling=reason,
    )


def _of_group(shared: Standing, members: list[Standing]) -> Standing:
    """Return a group's standing. It is not finished while any member's is not."""
    sharing = [member for member in members if member.ruling is None]
    if not sharing and len({member.outcome for member in members}) == 1:
        sharing = members
    waiting = [member for member in members if member.state in (State.MOVED, State.UNSETTLED)]
    if waiting and shared.state is not State.UNSETTLED:
        why = " ".join(f"{member.person.id}: {member.waiting_for}" for member in waiting)
        return replace(shared, state=waiting[0].state, waiting_for=why, total=None)
    if not sharing:  # each has a total of their own, so the work needs no marks
        return Standing(
            shared.person,
            shared.facts,
            State.GIVEN,
            attempt=shared.attempt,
            last_marked=shared.last_marked,
            ruling="",
        )
    least_done = min(sharing, key=lambda member: member.state is State.RETURNED)
    return replace(least_done, person=shared.person, group=None)
