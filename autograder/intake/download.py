"""Collect from an LMS download or a folder: whose each entry is, and of which attempt."""

import functools
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.intake.archive import Entry, Refused, open_download, unzip
from autograder.intake.attempts import Attempt, moodle_senders, released_in
from autograder.intake.collect import Account, store
from autograder.intake.decisions import SET_ASIDE, apply_decisions, assigned, entry_alias, set_aside
from autograder.intake.identify import groups_and_participants, identify, sender_key
from autograder.intake.lms_names import FROM_AN_LMS, Context, Named, Sender, recognise
from autograder.intake.ordering import NO_EVIDENCE, in_order
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.model.submission import (
    MAX_FILES,
    RECEIPTS,
    REFUSED,
    has_too_many,
    is_clutter,
    is_left_out,
)
from autograder.rebuild.choose import holds_a_notebook
from autograder.record.attempts import read_attempts
from autograder.record.book import Book, transaction
from autograder.record.facts import HandIn
from autograder.record.owners import read_owners
from autograder.record.people import NOT_PEOPLE, Directory, of_kind
from autograder.record.released import released_assignment

SAMPLED = 20  # senders
LONGEST_NAME = 200  # bytes; file systems take 255


def collect_download(
    course: Course,
    book: Book,
    assignment_id: str,
    path: Path,
    decisions: Sequence[tuple[str, str]],
    order: str = "",
) -> Account:
    """`order` says whether this download is "newer" or "older" than those collected before."""
    if course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Put the download in a folder of its own.")
    with open_download(path, course.download_mb) as listed:
        ignored = {entry.name: entry.refusal for entry in listed if entry.refusal}
        ignored |= {
            e.name: "is system clutter" for e in listed if not e.refusal and is_clutter(e.name)
        }
        entries = {entry.name: entry for entry in listed if entry.name not in ignored}
        released = {file.name for file in (course.step("release") / assignment_id).iterdir()}
        with transaction(book):  # before any folder is made, so that a rerun finds the same ids
            directory = Directory(book, course.submitters())
            read = functools.partial(_content, entries)
            context = Context(assignment_id, released, course.timezone, directory, read)
            source, named = recognise(list(entries), context)
            if not decisions:
                assignment = released_assignment(course, book, assignment_id)
                _require_this_assignment(course, assignment, named, entries)
            aliases = {name: entry_alias(assignment_id, name, read(name)) for name in entries}
            named = {
                name: named.get(name) or Named(Sender(alias, ""), PurePosixPath(name).name)
                for name, alias in aliases.items()
            }
            apply_decisions(directory, named, aliases, decisions)
            skipped = set_aside(directory, aliases)
            ignored |= dict.fromkeys(skipped, SET_ASIDE)
            account = Account(source, ignored=ignored)
            wanted = {name: one for name, one in named.items() if name not in skipped}
            given = assigned(directory, wanted, aliases)
            garbled = {one.sender for name, one in wanted.items() if entries[name].guessed}
            confirmed = {
                one.sender for name, one in wanted.items() if directory.owners(aliases[name])
            }
            students = _senders(
                book, directory, assignment_id, wanted, given, garbled, confirmed, account
            )
        # The mark of the attempts in a download that gives them none.
        digest = hashlib.sha256(repr(list(aliases.values())).encode()).hexdigest()
        before = {number for number, _ in moodle_senders(book, assignment_id)}
        if not order and before < {sender.alias[1].partition(":")[0] for sender in students}:
            order = "has more"  # submissions are only ever added

        owners, given_files = (
            read_owners(book, assignment_id),
            released_in(course, book, assignment_id),
        )
        earlier: dict[str, list[HandIn]] = {}
        for kept in read_attempts(book, assignment_id):
            earlier.setdefault(kept.sender, []).append(kept)

        def found() -> Iterator[tuple[str, Attempt]]:
            for (_, mark), group in _by_attempt(
                wanted, {s: owners.owner_of(who) for s, who in students.items()}, digest
            ).items():
                student = students[next(iter(group.values())).sender]
                attempt = _attempt(course, mark, group, entries, owners.owner_of(student), account)
                if source != "Moodle" or not attempt.return_as:
                    yield student, attempt
                    continue
                dated = replace(attempt, rank=max(entries[name].stamp for name in group))
                if placed := in_order(dated, earlier.get(dated.sender, []), given_files, order):
                    yield student, placed
                for name in () if placed else group:
                    account.collected.pop(name, None)
                    account.undecided[name] = NO_EVIDENCE

        keys = {one.sender: sender_key(one.sender) for one in named.values()}
        withdrawn = (
            _attempt(course, mark, group, entries, "", Account(""))
            for (_, mark), group in _by_attempt(named, keys, digest).items()
            if group.keys() <= skipped
        )
        store(course, book, assignment_id, found(), account, [e.name for e in listed], withdrawn)
    if decisions:
        for name, one in wanted.items():
            student = given.get(one.sender)
            if student and _has_several_senders(book, assignment_id, student, students):
                account.beside_other_work[name] = student
    return account


def _has_several_senders(
    book: Book, assignment_id: str, student: str, students: Mapping[Sender, str]
) -> bool:
    """Return whether several senders' work is this student's, in the download or in the record."""
    here = [sender for sender, whose in students.items() if whose == student]
    kept = {attempt.sender for attempt in read_attempts(book, assignment_id, [student])}
    return len(here) > 1 or len(kept) > 1


def _by_attempt(
    named: Mapping[str, Named], students: Mapping[Sender, str], unmarked: str
) -> dict[tuple[str, str], dict[str, Named]]:
    """A student's entries that carry no mark of an attempt are one: none may hide another."""
    groups: dict[tuple[str, str], dict[str, Named]] = {}
    # What staff assigned comes after the LMS's own attempts, and so counts as the latest.
    for name, one in sorted(named.items(), key=lambda pair: not pair[1].attempt):
        if student := students.get(one.sender):
            groups.setdefault((student, one.attempt or unmarked), {})[name] = one
    return groups


def _content(entries: Mapping[str, Entry], name: str) -> bytes:
    """For recognising an entry, where one that cannot be read is simply not recognised."""
    try:
        return entries[name].read() if entries[name].size <= 100 * MB else b""
    except Refused:
        return b""


def _require_this_assignment(
    course: Course, assignment: Assignment, named: Mapping[str, Named], entries: Mapping[str, Entry]
) -> None:
    """Another week's download, or a zip of feedback, would take the place of everyone's work."""
    groups: dict[Sender, dict[str, Named]] = {}
    for name, one in named.items():
        groups.setdefault(one.sender, {})[name] = one
    sample = (
        _attempt(course, "", group, entries, "", Account("")).files
        for group in islice(groups.values(), SAMPLED)
    )
    found = [holds_a_notebook(assignment, files) for files in sample if REFUSED not in files]
    if len(found) > 1 and sum(found) < len(found) / 4:
        raise UserError(
            f"Is this the download of {assignment.id}? Of {len(found)} submissions looked at, "
            f"{sum(found)} had its notebook. Nothing was collected. If it is, say whose any one "
            "entry is with --assign."
        )


def _senders(
    book: Book,
    directory: Directory,
    assignment_id: str,
    named: Mapping[str, Named],
    given: Mapping[Sender, str],
    garbled: set[Sender],
    confirmed: set[Sender],
    account: Account,
) -> dict[Sender, str]:
    everyone = dict.fromkeys(one.sender for one in named.values())
    known = [sender for sender in everyone if sender.wanted_id and sender not in given]
    sure = confirmed | garbled  # `identify` has its own doubts about the garbled
    listed, suspects = groups_and_participants(book, directory, assignment_id, known, sure)
    known = [sender for sender in known if sender not in listed and sender not in suspects]
    students, doubts = identify(book, directory, assignment_id, known, garbled)
    doubts |= suspects
    students = students | listed | dict(given)
    for name, one in named.items():
        if one.sender in students:
            continue
        if account.source == "Brightspace" and PurePosixPath(name).name == "index.html":
            account.ignored[name] = "is the LMS's own listing"
        else:
            account.undecided[name] = doubts.get(
                one.sender,
                "does not say whose it is, or when it came"
                if FROM_AN_LMS.search(name)
                else "does not say whose it is",
            )
    if directory.has_roster():
        account.unlisted.update(s for s in students.values() if not directory.has(s, "roster"))
        account.unlisted.difference_update(of_kind(book, *NOT_PEOPLE))
    return students


def _attempt(
    course: Course,
    mark: str,
    group: Mapping[str, Named],
    entries: Mapping[str, Entry],
    student: str,
    account: Account,
) -> Attempt:
    limit, files = course.limits.submission_mb, dict[str, bytes]()
    too_large = len(group) > MAX_FILES or sum(entries[name].size for name in group) > limit * MB
    for name, one in group.items():
        if not one.file:
            account.ignored[name] = "is the LMS's receipt"
            continue
        try:
            if too_large:
                raise Refused(f"is part of a submission over {limit:g} MB or {MAX_FILES:,} files")
            content = entries[name].read()
            is_zip = one.file.casefold().endswith(".zip")
            room = limit - sum(map(len, files.values())) / MB
            inside = unzip(content, room) if is_zip else {one.file: content}
            if has_too_many([*files, *inside]):
                raise Refused(f"is part of a submission with over {MAX_FILES:,} files and folders")
            for path, data in inside.items():
                add_file(files, path, data)
            account.collected[name] = student
        except Refused as reason:
            account.undecided[name] = f"{reason} (from {student})"
            # So that the student shows as ungraded, and an earlier attempt is not graded instead.
            add_file(files, REFUSED, f"{name} {reason}.\n".encode())
    first = next(iter(group.values()))
    key = sender_key(first.sender)
    return Attempt(f"{key}:{mark}", key, files, first.time, first.rank, first.late, first.return_as)


def add_file(files: dict[str, bytes], name: str, content: bytes) -> None:
    """Add a file under a name that can be read back, and that nothing else has or needs."""
    parts = [
        part.encode()[-LONGEST_NAME:].decode(errors="ignore") for part in name.split("/")[-10:]
    ]
    name = "/".join(part.replace(":", "_").lstrip(".") or "_" for part in parts)
    if is_left_out(name):
        return
    if name in RECEIPTS:  # a student's own timestamp.txt must not set their time
        name = f"student-{name}"

    def clashes(path: str) -> bool:
        mine = f"{path.casefold()}/"
        return any(
            mine.startswith(f"{n.casefold()}/") or n.casefold().startswith(mine) for n in files
        )

    options = (name, *(f"copy-{number}/{name}" for number in range(1, len(files) + 2)))
    if files.get(name) != content:
        files[next(path for path in options if not clashes(path))] = content
