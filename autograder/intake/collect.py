"""Collect from a download or from the exchange, and account for every entry."""

import functools
import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.course.folder import Course
from autograder.errors import UserError
from autograder.intake import attempts
from autograder.intake.archive import Entry, Refused, open_download, unzip
from autograder.intake.attempts import Attempt
from autograder.intake.identify import identify, sender_key
from autograder.intake.lms_names import Context, Named, Sender, recognise
from autograder.intake.submission import MAX_FILES, RECEIPTS, is_clutter
from autograder.limits import MB
from autograder.record.gradebook import Book, open_gradebook, transaction
from autograder.record.people import Directory, Person

IGNORE = "ignore"
LONGEST_NAME = 200  # bytes; file systems take 255


@dataclass(frozen=True)
class Account:
    source: str
    collected: dict[str, str] = field(default_factory=dict)  # entry to student
    ignored: dict[str, str] = field(default_factory=dict)  # entry to reason
    undecided: dict[str, str] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)  # students with something new to grade
    untimed: set[str] = field(default_factory=set)  # students
    unlisted: set[str] = field(default_factory=set)  # students who are not on the roster


def collect_download(
    course: Course, assignment_id: str, path: Path, decisions: Mapping[str, str]
) -> Account:
    if course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Put the download in a folder of its own.")
    with open_download(path, course.download_mb) as listed, open_gradebook(course) as book:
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
            account = Account(source, ignored=ignored)
            named = {
                name: named.get(name) or _unnamed(assignment_id, name, read(name))
                for name in entries
            }
            _apply(directory, named, decisions)
            students = _senders(book, directory, assignment_id, named, account)
        found = (
            (student, _attempt(course, mark, group, entries, student, account))
            for (student, mark), group in _by_attempt(named, students, read).items()
        )
        store(course, book, assignment_id, found, account, forget=[e.name for e in listed])
    return account


def store(
    course: Course,
    book: Book,
    assignment_id: str,
    found: Iterable[tuple[str, Attempt]],
    account: Account,
    forget: Iterable[str],
) -> None:
    """`forget` names the entries whose earlier need for a decision is now looked at afresh."""
    with transaction(book):
        touched: set[str] = set()
        for student, attempt in found:
            touched |= attempts.keep(course, book, assignment_id, student, attempt)
            if not course.student_folder("submitted", student, assignment_id).exists():
                touched.add(student)
            if not attempt.time:
                account.untimed.add(student)
        account.changed.extend(
            s for s in sorted(touched) if attempts.settle(course, book, assignment_id, s)
        )
        book.executemany(
            "DELETE FROM clusterlab_undecided WHERE assignment = ? AND entry = ?",
            [(assignment_id, name) for name in forget],
        )
        book.executemany(
            "REPLACE INTO clusterlab_undecided VALUES (?, ?, ?)",
            [(assignment_id, *pair) for pair in account.undecided.items()],
        )


def undecided(book: Book, assignment_id: str) -> dict[str, str]:
    query = "SELECT entry, reason FROM clusterlab_undecided WHERE assignment = ? ORDER BY entry"
    return dict(map(tuple, book.execute(query, [assignment_id])))


def _by_attempt(
    named: Mapping[str, Named], students: Mapping[Sender, str], read: Callable[[str], bytes]
) -> dict[tuple[str, str], dict[str, Named]]:
    """A student's entries that carry no mark of an attempt are one: none may hide another."""
    download = hashlib.sha256()
    for name in (name for name, one in named.items() if not one.attempt):
        download.update(name.encode() + read(name))
    groups: dict[tuple[str, str], dict[str, Named]] = {}
    # What staff assigned comes after the LMS's own attempts, and so counts as the latest.
    for name, one in sorted(named.items(), key=lambda pair: not pair[1].attempt):
        if student := students.get(one.sender):
            groups.setdefault((student, one.attempt or download.hexdigest()), {})[name] = one
    return groups


def _content(entries: Mapping[str, Entry], name: str) -> bytes:
    """For recognising an entry, where one that cannot be read is simply not recognised."""
    try:
        return entries[name].read() if entries[name].size <= 100 * MB else b""
    except Refused:
        return b""


def _unnamed(assignment_id: str, name: str, content: bytes) -> Named:
    """Known by its content too: the next `pca.ipynb` may be somebody else's."""
    value = f"{assignment_id}/{name}/{hashlib.sha256(content).hexdigest()[:16]}"
    return Named(Sender(("entry", value), ""), PurePosixPath(name).name)


def _apply(directory: Directory, named: Mapping[str, Named], decisions: Mapping[str, str]) -> None:
    for text, who in decisions.items():
        senders = {one.sender for name, one in named.items() if text == name} or {
            one.sender for name, one in named.items() if text.casefold() in name.casefold()
        }
        if len(senders) != 1:
            amount = "entries of several senders" if senders else "no entry of the download"
            raise UserError(f"{text!r} matches {amount}. Nothing was collected.")
        sender = senders.pop()
        if who == IGNORE:
            student = ""
        elif who.startswith("new:"):
            student = directory.new_id(who.removeprefix("new:"))
            directory.save(Person(student, sender.name))
        else:
            student = directory.find(who)
        directory.link(student, sender.alias)


def _senders(
    book: Book,
    directory: Directory,
    assignment_id: str,
    named: Mapping[str, Named],
    account: Account,
) -> dict[Sender, str]:
    everyone = dict.fromkeys(one.sender for one in named.values())
    known = [sender for sender in everyone if sender.wanted_id or directory.owners(sender.alias)]
    students, doubts = identify(book, directory, assignment_id, known)
    for name, one in named.items():
        if students.get(one.sender) == "":
            account.ignored[name] = "was set aside by staff"
        elif one.sender in students:
            continue
        elif account.source == "Brightspace" and PurePosixPath(name).name == "index.html":
            account.ignored[name] = "is the LMS's own listing"
        else:
            account.undecided[name] = doubts.get(one.sender, "does not say whose it is")
    if any(directory.has(student, "roster") for student in directory.people):
        account.unlisted.update(
            s for s in students.values() if s and not directory.has(s, "roster")
        )
    return {sender: student for sender, student in students.items() if student}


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
            for path, data in (unzip(content, room) if is_zip else {one.file: content}).items():
                _add(files, path, data)
            account.collected[name] = student
        except Refused as reason:
            account.undecided[name] = f"{reason} (from {student})"
            # So that the student shows as ungraded, and an earlier attempt is not graded instead.
            _add(files, "refused.txt", f"{name} {reason}.\n".encode())
    first = next(iter(group.values()))
    key = sender_key(first.sender)
    return Attempt(f"{key}:{mark}", key, files, first.time, first.rank, first.late, first.return_as)


def _add(files: dict[str, bytes], name: str, content: bytes) -> None:
    """Under a name that can be written, and that nothing else in the attempt has or needs."""
    parts = [
        part.encode()[-LONGEST_NAME:].decode(errors="ignore") for part in name.split("/")[-10:]
    ]
    name = "/".join(part.replace(":", "_").lstrip(".") or "_" for part in parts)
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
