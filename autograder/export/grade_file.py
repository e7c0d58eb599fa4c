"""Fill in one column of the grade file that an LMS exported. Every other cell stays as it is."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from autograder.course.assignment import Assignment
from autograder.formats.sheets import Sheet, number_in
from autograder.intake.class_list import ClassList, doubtful_rows, find_listed
from autograder.model.errors import UserError
from autograder.record.people import Directory, name_key, words
from autograder.record.standings import Standing, State

# Blackboard and Brightspace put the maximum in the title.
MAXIMUM_IN_TITLE = re.compile(r"(?:\[[^\]:]*:\D*|MaxPoints:\s*)(\d+(?:[.,]\d+)*)")
GRADE_TITLE = re.compile(r"(.*?)\s*(?:\(\d+\)$|\[[^\]]*\]\s*\|\d+$|\|\d+$| Points Grade\b.*)")
EXCUSED = {"ex", "excused", "exempt"}


@dataclass(frozen=True)
class Filled:
    sheet: Sheet
    column: str
    maximum: float
    written: list[str] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # student to why their cell is unchanged
    doubtful: list[str] = field(default_factory=list)
    only_in_file: list[str] = field(default_factory=list)
    only_here: list[str] = field(default_factory=list)


def require_own_worksheet(listed: ClassList, assignment_id: str, participants: set[str]) -> None:
    """A Moodle worksheet does not name its assignment, but each has its own participant ids."""
    ids = {row.aliases.get("moodle", "").partition(":")[0] for row in listed.students}
    if listed.moodle_maximum and participants and not ids & participants:
        raise UserError(
            "This is the worksheet of another Moodle assignment: none of its participant ids "
            f"is in what was collected for {assignment_id}."
        )


def fill_in(
    listed: ClassList,
    directory: Directory,
    assignment: Assignment,
    everyone: list[Standing],
    *,
    column: str | None,
    out_of: float | None,
    missing_as_zero: bool,
) -> Filled:
    sheet = listed.sheet
    if sheet.encoding is None:
        raise UserError("An LMS takes back CSV and not xlsx. Export the grade file as CSV.")
    if not assignment.points:
        raise UserError(f"{assignment.id} is worth 0 points, so there is nothing to scale.")
    at = _grade_column(listed, assignment.id, column)
    title, stated = sheet.cell(listed.header, at), _stated_maximum(listed, at)
    if not (maximum := out_of or number_in(stated)):
        raise UserError(f"The file does not give the maximum of {title!r}. Add --out-of POINTS.")
    if not out_of and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", stated):
        raise UserError(f"The maximum {stated} can be read in two ways. Add --out-of POINTS.")
    numbers = [stated, *(sheet.cell(row.row, at) for row in listed.students)]
    marks = Counter(mark for text in numbers if number_in(text) for mark in ".," if mark in text)
    point = marks.most_common(1)[0][0] if marks else "," if sheet.delimiter == ";" else "."

    filled = Filled(replace(sheet, rows=[list(row) for row in sheet.rows]), title, maximum)
    by_id = {standing.person.id: standing for standing in everyone}
    matches = find_listed(directory, listed.students)
    doubtful = doubtful_rows(listed.students, matches)
    for row, found in zip(listed.students, matches, strict=True):
        if row.row in doubtful:
            rival = "" if len(found) > 1 else ", and so does another row"
            filled.doubtful.append(f"{row} matches {' and '.join(sorted(found))}{rival}")
            continue
        standing = by_id.get(min(found)) if found else None
        if standing is None:
            filled.only_in_file.append(str(row))
        student, old = standing.person.id if standing else "", sheet.cell(row.row, at)
        total = standing.total if standing else None
        if standing and standing.state is State.MISSING and missing_as_zero and not old:
            total = 0
        if standing and (old.casefold() in EXCUSED or total is None):
            why = "excused in the file" if old.casefold() in EXCUSED else str(standing.state)
            filled.left[student] = why + (f", keeps {old!r}" if old else "")
        elif total is not None:
            score = total / assignment.points * maximum
            if listed.moodle_maximum:  # Moodle skips a grade above the maximum, and says nothing
                score = min(score, maximum)
            cells = filled.sheet.rows[row.row]
            cells += [""] * (at + 1 - len(cells))
            cells[at] = f"{score:.2f}".replace(".", point)
            filled.written.append(student)
    matched = set[str]().union(*matches)
    filled.only_here.extend(
        s for s, one in by_id.items() if s not in matched and one.state is not State.MISSING
    )
    if not matched:
        raise UserError(
            "No student in the file matches one in the gradebook. "
            "Run `clusterlab roster FILE` with a class list that has both their names and ids."
        )
    return filled


def _grade_column(listed: ClassList, assignment_id: str, wanted: str | None) -> int:
    titles = [title.strip() for title in listed.sheet.rows[listed.header]]
    if listed.moodle_maximum and not wanted:
        return listed.moodle_maximum - 1
    items = {at: match[1] for at, title in enumerate(titles) if (match := GRADE_TITLE.match(title))}
    pool = dict(enumerate(titles)) if wanted or not items else items
    key, phrase = name_key(wanted or assignment_id), f" {' '.join(words(wanted or assignment_id))} "
    found = [at for at in pool if key in (name_key(titles[at]), name_key(items.get(at, "")))]
    found = found or [at for at, title in pool.items() if phrase in f" {' '.join(words(title))} "]
    if not found and not wanted and len(items) == 1:
        # The only grade column is safe to take, unless it holds the grades of something else.
        found = [
            at
            for at in items
            if not any(number_in(listed.sheet.cell(s.row, at)) for s in listed.students)
        ]
    if len(found) != 1:
        options = "\n".join(f"  {titles[at]}" for at in found or items or pool if titles[at])
        raise UserError(f"Which column is {assignment_id}? Add --column with one of:\n{options}")
    return found[0]


def _stated_maximum(listed: ClassList, column: int) -> str:
    sheet = listed.sheet
    if listed.moodle_maximum:
        return sheet.cell(listed.students[0].row, listed.moodle_maximum)
    if match := MAXIMUM_IN_TITLE.search(sheet.cell(listed.header, column)):
        return match[1]
    # Canvas has a row of points possible, above the first student.
    above = (sheet.cell(row, column) for row in range(listed.header + 1, listed.students[0].row))
    return next((text for text in above if number_in(text) is not None), "")
