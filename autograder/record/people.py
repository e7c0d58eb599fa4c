"""Students, and the ids and names by which each LMS knows them."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from autograder.model.errors import UserError
from autograder.record.book import AMONG, Book, enter_student, listed

SAFE_ID = re.compile(r"\w[\w.@+-]*")  # as a folder's name, and in formgrader's pages
ANONYMOUS = ("anonymous", "canvas-anonymous")
NOT_PEOPLE = ("team", *ANONYMOUS)
TEST_STUDENT = "lms-test-student"  # has a page and hints, and is never one of the class

Alias = tuple[str, str]  # a kind, such as "canvas", "login", "email" or "number", and a value


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    email: str = ""
    number: str = ""


def people(book: Book, only: Collection[str] | None = None) -> dict[str, Person]:
    """Return all in nbgrader's table of students, which has the groups too, or some of them."""
    query = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
    rows = (
        book.execute(query)
        if only is None
        else book.execute(f"{query} WHERE id {AMONG}", [listed(only)])
    )
    return {
        key: Person(key, " ".join(filter(None, (first, last))), email or "", number or "")
        for key, first, last, email, number in rows
    }


def of_kind(book: Book, *kinds: str) -> set[str]:
    """Return those in the students' table who are a "team", or are "anonymous"."""
    query = f"SELECT student FROM clusterlab_alias WHERE kind {AMONG}"
    return {student for (student,) in book.execute(query, [listed(kinds)])}


def admit(book: Book, student: str) -> None:
    if student != TEST_STUDENT:
        book.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [student])


def forget_if_guessed(book: Book, student: str) -> None:
    """Remove a student who was made from a file's name, and whose work has all gone elsewhere."""
    rows = book.execute("SELECT kind FROM clusterlab_alias WHERE student = ?", [student])
    if {kind for (kind,) in rows} - {"file", "entry", "moodle", "anonymous"} != {"guessed"}:
        return
    in_use = """SELECT 1 FROM clusterlab_written_folder WHERE owner = :id
        UNION SELECT 1 FROM submitted_assignment WHERE student_id = :id"""
    if not book.execute(in_use, {"id": student}).fetchone():
        book.execute("DELETE FROM clusterlab_alias WHERE student = ?", [student])
        book.execute("DELETE FROM student WHERE id = ?", [student])


def words(text: str) -> list[str]:
    """Return the words without accents, case or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(c for c in letters if not "\u0300" <= c <= "\u036f" and c not in "'’")
    return [word for word in re.split(r"[\s\x00-/:-@\[-`{-\x7f]+", bare) if word]


def name_key(name: str) -> str:
    return "".join(words(name))


def group_key(name: str) -> str:
    """Return what tells one group from another: all of its name but its case and spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _name_keys(name: str) -> set[str]:
    """Return the name with its surname first or last, and without spaces, as Canvas has it."""
    parts = words(name)[:12]
    return {"".join(parts[i:] + parts[:i]) for i in range(len(parts))}


def _safe_id(wanted: str) -> str:
    if SAFE_ID.fullmatch(wanted) and len(wanted.encode()) <= 100:
        return wanted
    return re.sub(r"[^\w-]", "", "-".join(words(wanted)))[:25] or "student"


class Directory:
    """The students, by all that they are known by. Use it inside one transaction."""

    def __init__(self, book: Book, submitters: Iterable[str] = ()) -> None:
        self._book = book
        self.people = {student: Person(student) for student in submitters} | people(book)
        self._owners: dict[Alias, set[str]] = defaultdict(set)
        self._kinds: dict[str, set[str]] = defaultdict(set)
        for kind, value, student in book.execute("SELECT * FROM clusterlab_alias"):
            if student in self.people or not student:
                self._index(student or "", (kind, value))
        # Facts may still name these, so no new student can have such an id.
        rows = book.execute("SELECT student FROM clusterlab_stands_for")
        self._retired = {student.casefold() for (student,) in rows} | {TEST_STUDENT}
        for person in self.people.values():
            self._index_person(person)

    def owners(self, alias: Alias) -> set[str]:
        kind, value = alias
        # A plain file name, or a student's own id, may be any of these.
        kinds = {"any": ("id", "login", "email", "number")}.get(kind, (kind,))
        found = {s for k in kinds for s in self._owners.get((k, value.casefold()), ())}
        if not found and kind in ("login", "number"):
            return self.owners(("id", value))
        return found

    def named(self, name: str) -> set[str]:
        return {s for key in _name_keys(name) for s in self._owners.get(("name", key), ())}

    def has(self, student: str, kind: str) -> bool:
        return kind in self._kinds[student]

    def has_roster(self) -> bool:
        return any(self.has(student, "roster") for student in self.people)

    def find(self, text: str) -> str:
        """Return the student whom staff mean by an id, a login, an email address or a name."""
        found = {text} & self.people.keys() or self.owners(("any", text)) or self.named(text)
        if len(found) > 1:
            raise UserError(f"{text!r} could be any of: {', '.join(sorted(found))}. Give the id.")
        if not found:
            raise UserError(f"There is no student {text!r}. `clusterlab status ID` lists them.")
        return found.pop()

    def bare_id(self, wanted: str) -> str:
        """Return the id for this text if it is there with no name and no alias, or else nothing."""
        base = _safe_id(wanted)
        return base if self.people.get(base) == Person(base) and self._kinds[base] == {"id"} else ""

    def new_id(self, wanted: str) -> str:
        """Return an id that differs from every other, even where case is ignored."""
        base = _safe_id(wanted)
        numbered = (base if n == 1 else f"{base}-{n}" for n in itertools.count(1))
        free = (name for name in numbered if name.casefold() not in self._retired)
        return next(name for name in free if not self.owners(("id", name)))

    def add_guessed(self, wanted: str, name: str) -> str:
        """Add a student who is on no list, and may turn out to be another under a second name."""
        student = self.new_id(wanted)
        self.save(Person(student, name))
        self.link(student, ("guessed", student))
        return student

    def save(self, person: Person, first_name: str = "", last_name: str = "") -> None:
        """Add the student, or fill in what is given."""
        if not last_name:
            first_name, _, last_name = person.name.rpartition(" ")
        # Formgrader writes names into its pages as they are, and students may choose their own.
        first_name, last_name = (re.sub('[<>"]', "", name) for name in (first_name, last_name))
        self._book.execute(
            """INSERT INTO student (id, first_name, last_name, email, lms_user_id)
            VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
            first_name = coalesce(excluded.first_name, first_name),
            last_name = coalesce(excluded.last_name, last_name),
            email = coalesce(excluded.email, email),
            lms_user_id = coalesce(excluded.lms_user_id, lms_user_id)""",
            [person.id, first_name if last_name else None]
            + [value or None for value in (last_name, person.email, person.number)],
        )
        self.people.setdefault(person.id, person)
        self._index_person(person)

    def link(self, student: str, alias: Alias) -> None:
        """Give the alias to this student alone. The student "" stands for "ignore this"."""
        kind, value = alias[0], alias[1].casefold()
        self._book.execute(
            "DELETE FROM clusterlab_alias WHERE kind = ? AND value = ?", [kind, value]
        )
        if student:
            enter_student(self._book, student)
        row = [kind, value, student or None]
        self._book.execute("INSERT INTO clusterlab_alias VALUES (?, ?, ?)", row)
        self._owners.pop((kind, value), None)
        self._index(student, (kind, value))

    def _index(self, student: str, alias: Alias) -> None:
        self._owners[alias[0], alias[1].casefold()].add(student)
        self._kinds[student].add(alias[0])

    def _index_person(self, person: Person) -> None:
        known = [("id", person.id), ("email", person.email), ("number", person.number)]
        for alias in (*known, *(("name", key) for key in _name_keys(person.name))):
            if alias[1]:
                self._index(person.id, alias)
