"""Who is in a table of students: a roster, or an LMS's grade file."""

import re
from collections import Counter
from dataclasses import dataclass

from autograder.formats.sheets import Sheet
from autograder.intake.worksheet import PARTICIPANT, Worksheet, find_worksheet
from autograder.model.errors import UserError
from autograder.record.people import SAFE_ID, Alias, Directory, Person, name_key, words

HEADER_WITHIN = 20  # rows
HEADERS = {
    "login": "username login loginid sisloginid user netid nombredeusuario usuario",
    "number": "id studentid studentnumber studentno idnumber sisuserid orgdefinedid userid "
    "number matricula numerodeid rut",
    "email": "email emailaddress mail correo direcciondecorreo correoelectronico",
    "name": "name fullname student studentname nombrecompleto estudiante alumno",
    "first": "firstname first givenname forename nombre nombres primernombre",
    "middle": "middlename segundonombre",
    "last": "lastname last surname familyname apellido apellidos apellidopaterno appaterno paterno "
    "primerapellido apellido1 firstsurname surname1 lastname1",
    "second": "apellidomaterno apmaterno materno segundoapellido apellido2 secondsurname surname2 "
    "lastname2 secondlastname",
}
ROLES = {key: role for role, keys in HEADERS.items() for key in keys.split()}
GROUP_TITLES = (
    "group groups groupname team teamname grupo equipo gruppe groupe groep gruppo grup grupa"
)
FOOTER = re.compile(r"(totals?|count)\b[\s:\d]*|\W{2,}", re.IGNORECASE)
DECORATION = re.compile(r"^[#']+|(?<=\d)\.0$")
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")


@dataclass(frozen=True)
class Listed:
    row: int
    first_name: str
    last_name: str
    aliases: dict[str, str]  # by kind
    group: str = ""
    participant: str = ""  # the id in a Moodle worksheet

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    def __str__(self) -> str:
        known_as = self.name or (
            f"Participant {self.participant}"
            if self.participant
            else next(iter(self.aliases.values()))
        )
        return f"{known_as} (line {self.row + 1})"


@dataclass(frozen=True)
class ClassList:
    sheet: Sheet
    header: int
    students: list[Listed]
    worksheet: Worksheet | None
    is_canvas: bool
    has_groups: bool


def moodle_alias(participant: str, name: str) -> Alias:
    return "moodle", f"{participant}:{name_key(name)}"


def read_class_list(sheet: Sheet, filename: str) -> ClassList:
    worksheet = find_worksheet(sheet, ROLES.keys() - {"id"})
    header = worksheet.header if worksheet else _header_row(sheet, filename)
    keys = [name_key(title) for title in sheet.rows[header]]
    # Of two columns with one role the first is taken, unless it only counts the rows.
    ranked = sorted((_counts_rows(sheet, header, at), at) for at in range(len(keys)))
    known = [
        at for counts, at in ranked if keys[at] in ROLES and not (counts and keys[at] == "number")
    ]
    columns = {
        ROLES[keys[at]]: at for at in reversed(known or range(len(keys))) if keys[at] in ROLES
    }
    group = next((at for at, key in enumerate(keys) if key in GROUP_TITLES.split()), None)
    has_section = "section" in keys and (
        "student" in keys or keys[:3] == ["lastname", "firstname", "id"]
    )
    if "id" in keys and (has_section or {"sisuserid", "sisloginid"} & set(keys)):
        columns["canvas"] = keys.index("id")
        columns["number"] = keys.index("sisuserid") if "sisuserid" in keys else len(keys)
    body = [
        row
        for row in range(header + 1, len(sheet.rows))
        if _is_student(sheet, row, header, columns)
    ]
    if worksheet:
        before = range(worksheet.status)
        emails = (at for row in body for at in before if "@" in sheet.cell(row, at))
        columns = {role: at for role, at in columns.items() if at in before[1:]}
        if not worksheet.is_blind:
            columns = {"name": 1, "email": next(emails, len(keys))} | columns
    students = []
    for row in body:
        cells = {role: " ".join(sheet.cell(row, at).split()) for role, at in columns.items()}
        first, last = (
            f"{cells.pop(one, '')} {cells.pop(two, '')}".strip()
            for one, two in (("first", "middle"), ("last", "second"))
        )
        whole = cells.pop("name", "")
        if not (first and last):
            first, last = (whole, last) if whole and last else _split_name(whole or first or last)
        # Brightspace writes #123, people write '00123, and pandas writes 123.0.
        aliases = {
            kind: bare for kind, value in cells.items() if (bare := DECORATION.sub("", value))
        }
        found = PARTICIPANT.fullmatch(sheet.cell(row, 0)) if worksheet else None
        participant = found[1] if found else ""
        if participant and whole:
            aliases |= [moodle_alias(participant, whole)]
        if rounded := next(filter(ROUNDED_ID.fullmatch, aliases.values()), None):
            raise UserError(
                f"Line {row + 1} of {filename} has the id {rounded}, which a spreadsheet has "
                "rounded. Export the file again, or format that column as text."
            )
        if aliases or last or participant:
            students.append(Listed(row, first, last, aliases, sheet.cell(row, group), participant))
    if not students:
        raise UserError(f"{filename} lists no students under its header.")
    return ClassList(sheet, header, students, worksheet, "canvas" in columns, group is not None)


def find_listed(directory: Directory, students: list[Listed]) -> list[set[str]]:
    """For each row, the known students it could be. A name counts only if nobody shares it."""
    by_id = [
        {s for alias in row.aliases.items() for s in directory.owners(alias)} for row in students
    ]
    for row, found in zip(students, by_id, strict=True):
        if any(is_renamed(directory, student, row) for student in found):
            found |= directory.named(row.name)  # the id is one student's, and the name another's
    taken = set().union(*by_id)
    by_name = [
        {
            student
            for student in directory.named(row.name) - taken
            if lost_zeros(directory.people[student], row)
            or not any(directory.has(student, kind) for kind in row.aliases.keys() - {"moodle"})
        }
        for row in students
    ]
    wanted = Counter(s for ids, names in zip(by_id, by_name, strict=True) if not ids for s in names)
    return [
        ids or (names if [wanted[student] for student in names] == [1] else set())
        for ids, names in zip(by_id, by_name, strict=True)
    ]


def doubtful_rows(students: list[Listed], matches: list[set[str]]) -> set[int]:
    """Rows that match several students, or share one with a row that has other ids."""
    pairs = list(zip(students, matches, strict=True))
    claims = Counter(s for s, _ in {(s, str(row.aliases)) for row, found in pairs for s in found})
    return {row.row for row, found in pairs if len(found) > 1 or any(claims[s] > 1 for s in found)}


def is_renamed(directory: Directory, student: str, row: Listed) -> bool:
    """Whether the row has another name than a roster gave the student. A fuller one is no other."""
    old, new = set(words(directory.people[student].name)), set(words(row.name))
    owners = directory.named(row.name)
    if not directory.has(student, "roster") or student in owners or not (old and new):
        return False
    return bool(owners) or not (old <= new or new <= old)


def lost_zeros(person: Person, row: Listed) -> bool:
    """A spreadsheet that saves the list again turns the id 00123 into 123."""
    padded = (known for known in (person.id, person.number) if known.startswith("0"))
    return any(known.lstrip("0") in row.aliases.values() for known in padded)


def _counts_rows(sheet: Sheet, header: int, column: int) -> bool:
    cells = (sheet.cell(row, column).rstrip(".") for row in range(header + 1, len(sheet.rows)))
    numbers = [cell for cell in cells if cell.isdecimal()]
    return bool(numbers) and numbers == [str(n) for n in range(1, len(numbers) + 1)]


def _header_row(sheet: Sheet, filename: str) -> int:
    counts = [
        len({ROLES.get(name_key(c)) for c in row} - {None}) for row in sheet.rows[:HEADER_WITHIN]
    ]
    if not any(counts):
        raise UserError(
            f"{filename} has no header row that names a column of students, "
            "such as Username, Student ID, Email or Name."
        )
    return counts.index(max(counts))


def _is_student(sheet: Sheet, row: int, header: int, columns: dict[str, int]) -> bool:
    if "canvas" in columns:  # not its rows of points and posting policy, or its test student
        name = ", ".join(
            sheet.cell(row, columns[r]) for r in ("name", "last", "first") if r in columns
        )
        return bool(sheet.cell(row, columns["canvas"])) and name != "Student, Test"
    filled = [cell.strip() for cell in sheet.rows[row] if cell.strip()]
    if not filled or sheet.rows[row] == sheet.rows[header] or FOOTER.fullmatch(filled[0]):
        return False
    # Alone in its row, an id is a student, and a sentence is a note.
    has_name = any(sheet.cell(row, columns.get(role)) for role in ("name", "last"))
    return len(filled) > 1 or has_name or bool(SAFE_ID.fullmatch(filled[0].lstrip("#'")))


def _split_name(name: str) -> tuple[str, str]:
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = " ".join(name.split()).rpartition(" ")
    return first.strip(), last.strip()
