"""Step 3, for the work: its attempts, its manual marks and its results."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from autograder.course.assignment import files_in
from autograder.course.folder import Course
from autograder.course.rubric import Item
from autograder.model.results import Result
from autograder.model.submission import Submission, read_submission
from autograder.rebuild.sameness import work_digest
from autograder.record import facts
from autograder.record.attempts import (
    arrived_late,
    first_with_work,
    kept_folder,
    latest_of,
    read_attempts,
    with_work,
)
from autograder.record.book import Book, enter_student, insert
from autograder.record.by_hand import as_hand_in, read_folder
from autograder.record.counting import rivals
from autograder.record.deadlines import read_time
from autograder.record.folders import WrittenFolder, timing_of, written_folders
from autograder.record.migrations.format_2 import (
    Old,
    Row,
    answer_digest,
    assignment_digests,
    was_current,
)
from autograder.record.owner_facts import facts_of
from autograder.record.people import admit
from autograder.record.released import Record
from autograder.record.results import key_of, read_graded, read_results, result_key, store_result
from autograder.record.schemes import Scheme, parse_scheme, scheme_id

WHO = "an earlier release"
UNASKED = "Full marks: your copy did not have this question"


def convert_attempts(
    course: Course, book: Book, name: str, old: Old, folders: dict[str, Submission]
) -> dict[str, facts.HandIn]:
    """Record every attempt. Return the one that each former owner has in `submitted/`."""
    released, by_name = files_in(course.step("release") / name), {}
    by_owner: dict[str, list[facts.HandIn]] = {}
    senders = _members_by_sender(old)
    for row in old.tables["attempt"]:
        owner, time = row["student"], row["time"] and read_time(row["time"])
        folder = f"{owner}/{name}/{row['folder']}"
        work = read_submission("", kept_folder(course, folder), 2**30)
        digests = work.digest, work_digest(work.files, released)
        if work.problem:  # its files are gone
            digests = row["folder"], row["work"]
        student = senders.get((owner, row["sender"]), owner)
        fact = facts.HandIn(row["name"], student, row["sender"], folder, *digests)._replace(
            time=time,
            rank=row["rank"],
            is_late=row["late"],
            arrived=arrived_late(row["sender"], time, row["rank"]),
            return_as=row["return_as"],
        )
        fact = by_name[fact.name] = fact._replace(id=facts.append(book, name, fact, WHO, at=None))
        by_owner.setdefault(owner, []).append(fact)
    for owner in folders:
        admit(book, owner)
        attempts = with_work(by_owner.get(owner, []))
        written = _as_written(course, name, released, owner, attempts)
        read_folder(course, book, name, released, owner, written, attempts, None)
    for row in (row for row in old.tables["check"] if row["attempt"] in by_name):
        attempt, row["is_sent"] = by_name[row["attempt"]], row.pop("sent")
        own = {"attempt": attempt.number, "student": attempt.student, "folder": attempt.folder}
        insert(book, "clusterlab_check", row | own)
    numbered = {attempt.number: attempt for attempt in read_attempts(book, name)}
    shown = {owner: latest_of(attempts) for owner, attempts in by_owner.items()}
    return shown | {o: numbered[f.attempt or 0] for o, f in written_folders(book, name).items()}


def _members_by_sender(old: Old) -> dict[tuple[str, str], str]:
    """Return who sent each of a group's attempts, where the sender is one student's account."""
    groups = {row["student"] for row in old.tables["alias"] if row["kind"] == "team"}
    accounts = {f"{row['kind']}:{row['value']}": row["student"] for row in old.tables["alias"]}
    listed, found = old.one_each("listed"), {}
    for row in (row for row in old.tables["attempt"] if row["student"] in groups):
        kind, _, value = row["sender"].partition(":")
        student = value if kind in ("page", "exchange") else accounts.get(row["sender"])
        if student in listed:
            found[row["student"], row["sender"]] = str(student)
    return found


def _as_written(
    course: Course, name: str, released: dict[str, bytes], owner: str, attempts: list[facts.HandIn]
) -> WrittenFolder | None:
    """Return what the earlier release put in the owner's folder, so that an edit is seen as one."""
    if not attempts:
        return None
    seen = as_hand_in(course, name, released, owner)
    attempt = latest_of([one for one in attempts if one.files == seen.files] or attempts)
    is_ours = seen.time in {one.time for one in attempts}
    timing = timing_of(seen if is_ours else first_with_work(attempts, attempt))
    return WrittenFolder(owner, "", attempt.number, attempt.files, timing)


def convert_marks(
    book: Book, name: str, old: Old, shown: dict[str, facts.HandIn], record: Record | None
) -> None:
    history = old.by("history", "grade_id")
    comments = {
        (r["student"], r["notebook"], r["cell"]): r["manual_comment"] for r in old.tables["comment"]
    }
    today = {asked.key: parse_scheme(asked.scheme) for asked in record.questions} if record else {}
    credits = {
        (row["student"], graded["notebook"], graded["cell_id"]): graded["verdict"]["credit"]
        for row in old.tables["result"]
        for graded in json.loads(row["result"])["graded"]
    }
    waived = {(row["notebook"], row["cell"]) for row in old.tables["waiver"]}
    for grade in old.tables["grade"]:
        owner, key = grade["student"], (grade["notebook"], grade["cell"])
        if owner not in shown:
            _wait_for_the_work(book, grade, "mark")
            continue
        attempt, credit = shown[owner], None if key in waived else credits.get((owner, *key))
        if grade["needs_manual_grade"] and "automatic" in (grade["why"] or ""):
            credit = -1  # like no score, so it is still looked at again
        if grade["was"]:
            row = {"digest": answer_digest(grade), "text": grade["was"]}
            insert(book, "clusterlab_answer", row, "REPLACE")
        comment = comments.pop((owner, *key), None) or grade["reason"] or ""
        blank = facts.ManualMark(
            attempt.number, *key, attempt.files, answer_digest(grade), credit, 0, None
        )
        marks = _marks(
            book, grade, history[grade["id"]], blank._replace(comment=comment), today.get(key)
        )
        request = facts.ReviewRequest(attempt.number, *key, grade["request"])
        if grade["request"] and not grade["is_open"]:
            facts.append(book, name, request, WHO, at=None)
        for mark, who, time in marks:
            facts.append(book, name, mark, who, time)
        if grade["request"] and grade["is_open"]:
            facts.append(book, name, request, WHO, at=None)
    for (owner, notebook, cell), text in comments.items():
        if owner in shown:
            attempt = shown[owner]
            where = (
                attempt.number,
                notebook,
                cell,
                attempt.files,
                "",
                None,
                scheme_id(book, Scheme(0)),
            )
            facts.append(book, name, facts.ManualMark(*where, None, comment=text), WHO, at=None)
        else:
            row = {"assignment": name, "student": owner, "notebook": notebook, "cell": cell}
            _wait_for_the_work(book, row | {"text": text}, "comment")


def _marks(
    book: Book, grade: Row, history: list[Row], blank: facts.ManualMark, today: Scheme | None
) -> Iterator[tuple[facts.ManualMark, str, datetime | None]]:
    """Yield each mark that was given for one grade, with who gave it and when."""
    manual, extra = grade["manual_score"], grade["extra_credit"] or 0
    is_ours = bool(history) and manual == grade["wrote"]
    for row in history:
        scheme = scheme_id(book, parse_scheme(row["scheme"]))
        mark = blank._replace(scheme=scheme, points=row["points"], ticked=row["ticked"])
        mark = mark._replace(extra_credit=extra, visit=row["visit"])
        if not (is_ours and row is history[-1]):
            mark = mark._replace(comment=row["comment"])
        time = datetime.fromisoformat(row["time"]).astimezone(UTC) if row["time"] else None
        yield mark, row["who"], time
    if is_ours or not (history or manual is not None or extra or blank.comment):
        return
    then = parse_scheme(grade["scheme"]) if grade["scheme"] else today or Scheme(grade["most"])
    most = grade["most"]
    if not most and grade["share"]:  # format 1 kept the share of a question whose points went to 0
        manual, most = grade["share"], 1
    factor = (most or 1) / (then.most or 1)
    items = tuple(Item(item.points * factor, item.text) for item in then.items)
    mark = blank._replace(scheme=scheme_id(book, Scheme(most, items)), points=manual)
    yield mark._replace(extra_credit=extra, ticked=grade["ticked"] or "[]"), WHO, None


def _wait_for_the_work(book: Book, row: Row, kind: str) -> None:
    """Keep a mark whose folder is gone as formgrader's, so that it counts once that is put back."""
    values = {"points": row.get("manual_score"), "extra_credit": row.get("extra_credit")}
    if kind == "comment" or values != dict.fromkeys(values):
        where = {column: row[column] for column in ("assignment", "notebook", "cell")}
        change = {"owner": row["student"], "kind": kind, "text": row.get("text")}
        insert(book, "clusterlab_outside_change", where | values | change)


def convert_results(
    course: Course,
    book: Book,
    name: str,
    old: Old,
    shown: dict[str, facts.HandIn],
    folders: dict[str, Submission],
    record: Record | None,
) -> None:
    """Keep each result. One that was up to date stands until the assignment is next graded."""
    digests, choices = (
        assignment_digests(record.assignment, old) if record else [],
        old.one_each("choice"),
    )
    standing, settled = (
        set(),
        {row["student"] for row in old.tables["score"] if row["is_submitted"]},
    )
    for row in (row for row in old.tables["result"] if row["student"] in folders):
        owner, attempt, work = row["student"], shown[row["student"]], folders[row["student"]]
        choice = choices.get(owner)
        chosen = json.loads(choice["files"]) if choice and choice["work"] == work.digest else []
        key, result = result_key(attempt.files, tuple(chosen)), _result(course, name, row)
        is_current = was_current(digests, work, chosen, row["inputs"])
        is_current &= all(graded.verdict.title != UNASKED for graded in result.graded)
        if is_current or key not in standing:
            checks = record.assignment.digest if record and is_current else ""
            store_result(course, book, name, key, result, checks, is_from_upgrade=True)
        if is_current:
            standing.add(key)
        if record and is_current and owner in settled:
            _keep_choice(record, owner, attempt, result)
    for owner in old.by("grade").keys() & shown.keys():  # so that a former owner's rows are removed
        enter_student(book, owner)
        insert(
            book, "clusterlab_written_grades", {"assignment": name, "owner": owner, "digest": ""}
        )


def _keep_choice(record: Record, owner: str, best: facts.HandIn, result: Result) -> None:
    """Let the attempt that was found to be the best stay so, until they are compared again."""
    course, book, assignment = record.course, record.book, record.assignment
    own = facts_of(book, assignment.id, owner)
    for rival in rivals(course, own):
        key, is_best = key_of(assignment, own, rival), rival.work == best.work
        if is_best or key not in read_results(book, assignment.id, [key]).early:
            early = result if is_best else Result()
            flags = {"is_early": True, "is_from_upgrade": True}
            store_result(course, book, assignment.id, key, early, assignment.digest, **flags)


def _result(course: Course, name: str, row: Row) -> Result:
    fields = json.loads(row["result"])
    lists = {field: tuple(fields[field]) for field in ("repairs", "stops", "sources")}
    result = Result(**fields | lists | {"graded": tuple(map(read_graded, fields["graded"]))})
    paths = course.student_folder("autograded", row["student"], name).glob("*.ipynb")
    try:
        return replace(
            result, notebooks={path.stem: json.loads(path.read_bytes()) for path in paths}
        )
    except ValueError:  # `grade` writes it again
        return result
