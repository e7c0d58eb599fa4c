"""Fill in one column of the grade file that an LMS exported."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace

from autograder.export.columns import grade_column, other_grades, stated_maximum
from autograder.export.totals import Total, on_scale
from autograder.formats.sheets import Sheet, number_in
from autograder.intake.class_list import ClassList, Listed, doubtful_rows, find_listed
from autograder.intake.identify import refuse_possible_group
from autograder.model.errors import UserError
from autograder.record.people import Directory
from autograder.record.standing import WITHOUT_WORK, State

EXCUSED = {"ex", "excused", "exempt"}
# What Canvas, Blackboard and Moodle put where there is no grade yet.
NO_GRADE = re.compile(r"(?i)\W*|n/a|.*(needs|progress|progreso|necesita|pendiente|beoordel).*")
LISTED = 10
IF_A_GROUP = (
    "Read a list with a Group column with `clusterlab roster FILE --for ID`. If it is that "
    "student's own, read this file with `clusterlab roster FILE --renamed {}`."
)


@dataclass(frozen=True)
class Request:
    name: str  # of the assignment, or "the course total"
    column: str | None
    out_of: float | None
    replace: bool  # other grades that the column has already
    scale: Mapping[str, float]
    open_rows: Container[int] = ()  # those whose deadline in the LMS is still ahead


@dataclass(frozen=True)
class Filled:
    sheet: Sheet
    column: str
    maximum: float
    written: list[str] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # student to why their cell is unchanged
    warnings: list[str] = field(default_factory=list)


def fill_in(
    listed: ClassList, directory: Directory, totals: Mapping[str, Total], request: Request
) -> Filled:
    sheet = listed.sheet
    if sheet.encoding is None:
        raise UserError("An LMS takes back CSV and not xlsx. Export the grade file as CSV.")
    at = grade_column(listed, request.name, request.column)
    title, stated = sheet.cell(listed.header, at), stated_maximum(listed, at)
    maximum = _maximum(title, stated, request)
    numbers = [stated, *(sheet.cell(row.row, at) for row in listed.students)]
    marks = Counter(mark for text in numbers if number_in(text) for mark in ".," if mark in text)
    point = marks.most_common(1)[0][0] if marks else "," if sheet.delimiter == ";" else "."

    filled = Filled(replace(sheet, rows=[list(row) for row in sheet.rows]), title, maximum)
    matches = find_listed(directory, listed.students)
    if not any(matches):
        raise UserError(
            "No student in the file matches one in the gradebook. "
            "Run `clusterlab roster FILE` with a class list that has both their names and ids."
        )
    doubtful, differing = doubtful_rows(listed.students, matches), []
    for row, found in zip(listed.students, matches, strict=True):
        if row.row in doubtful:
            rival = "" if len(found) > 1 else ", and so does another row"
            filled.warnings.append(
                f"Not filled in: {row} matches {' and '.join(sorted(found))}{rival}. "
                "Say whose the work is with `collect --assign`."
            )
            continue
        if not found or (student := min(found)) not in totals:
            filled.warnings.append(f"In the file, but matched to no student here: {row}.")
            continue
        if listed.is_canvas:
            refuse_possible_group(directory, student, row, IF_A_GROUP.format(student))
        old, total = sheet.cell(row.row, at), totals[student]
        if total.state == State.MISSING and row.row in request.open_rows:
            total = Total(None, State.NOT_DUE)
        if why := _why_left(listed, row, old, total):
            filled.left[student] = why + (f", keeps {old!r}" if old else "")
            continue
        score = None if total.share is None else _score(total.share, maximum, listed, request)
        new = "EX" if score is None else f"{score:.2f}".replace(".", point)
        was = number_in(old)
        if not NO_GRADE.fullmatch(old) and (None in (was, score) or was != number_in(new)):
            differing.append(f"\n  {row} has {old}, and would get {new}")
        cells = filled.sheet.rows[row.row]
        cells += [""] * (at + 1 - len(cells))
        cells[at] = new
        filled.written.append(student)
        filled.warnings.extend(_moodle_warnings(listed, row, number_in(new), number_in(stated)))
    if differing and not request.replace:
        raise UserError(
            f"{title!r} has {len(differing)} other grades already, so nothing was written:"
            + "".join(differing[:LISTED])
            + "\nIf it is the right column, add --replace."
        )
    filled.warnings.extend(
        f"Has work or a given total, but is not in the file: {student}."
        for student in sorted(totals.keys() - set[str]().union(*matches))
        if not any(state in totals[student].state for state in (*WITHOUT_WORK, State.EXCUSED))
    )
    others = other_grades(listed, at)
    for cells in filled.sheet.rows[listed.header :]:
        cells[:] = [cell for column, cell in enumerate(cells) if column not in others]
    return filled


def _maximum(title: str, stated: str, request: Request) -> float:
    if not (maximum := request.out_of or number_in(stated) or request.scale.get("highest")):
        raise UserError(f"The file does not give the maximum of {title!r}. Add --out-of POINTS.")
    if not request.out_of and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", stated):
        raise UserError(f"The maximum {stated} can be read in two ways. Add --out-of POINTS.")
    if request.scale and maximum != (top := max(request.scale["highest"], request.scale["lowest"])):
        raise UserError(f"{title!r} is out of {maximum:g}, but the course's scale ends at {top:g}.")
    return maximum


def _score(share: float, maximum: float, listed: ClassList, request: Request) -> float:
    if request.scale:
        return on_scale(share, request.scale)
    # Moodle skips a grade above the maximum, and says nothing.
    return (min(share, 1) if listed.worksheet else share) * maximum


def _why_left(listed: ClassList, row: Listed, old: str, total: Total) -> str:
    if old.casefold() in EXCUSED:
        return "excused in the file"
    if total.state == State.EXCUSED:
        return "" if listed.is_canvas else "excused: enter that in the LMS itself"
    if (
        total.state in WITHOUT_WORK
        and listed.worksheet
        and listed.worksheet.says_submitted(row.row)
    ):
        return "submitted in Moodle, but not collected: collect a new download"
    return total.state if total.share is None or (total.state == State.MISSING and old) else ""


def _moodle_warnings(
    listed: ClassList, row: Listed, grade: float | None, maximum: float | None
) -> list[str]:
    """Name each row that Moodle's import may skip, which it does without a word."""
    if not (worksheet := listed.worksheet):
        return []
    warnings = []
    if worksheet.is_draft(row.row):
        warnings.append(f"{row} left the work as a draft. It was graded all the same.")
    if worksheet.is_locked(row.row):
        warnings.append(f"Moodle will skip {row}, whose grade is locked or overridden there.")
    elif grade == 0:
        warnings.append(f"Moodle may skip {row}, whose grade is 0. If it does, type that one in.")
    elif grade and maximum and grade > maximum:
        warnings.append(f"Moodle will skip {row}, whose grade is over its maximum of {maximum:g}.")
    elif worksheet.has_grade_record(row.row):
        warnings.append(
            f"Moodle may skip {row}, who has a grade or feedback there already. To prevent that, "
            'tick "Allow updating records that have been modified more recently" as you upload.'
        )
    return warnings
