"""Moodle's grading worksheet. Its titles are translated, so most of it is told by its shape."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from autograder.formats.dates import LONGEST, read_duration, read_local
from autograder.formats.sheets import Sheet, number_in
from autograder.record.people import name_key

PARTICIPANT = re.compile(r"\D{4,}(\d+)")  # "Participant 123", in any language
STATUS = {"status", "estado", "estatus", "estat", "statut", "stato", "stan", "статус", "tila"}
DUE = {"duedate", "fechadeentrega", "falligkeitsdatum", "datelimite", "datadeentrega"}
NO = {"no", "non", "nein", "nee", "nao", "nie", "ne", "nej", "nei", "ei", "нет", "いいえ", "否"}
YES = {"yes", "si", "oui", "ja", "sim", "tak", "ano", "kylla", "да", "はい", "是"}
SUBMITTED = re.compile(r"(?i)submitted|enviado|remis|zur bewertung|ingestuurd|consegnato|tramesa")
DRAFT = re.compile("[(（]")  # noqa: RUF001 ("Draft (not submitted)" has brackets in every language)


@dataclass(frozen=True)
class Reported:
    """What the worksheet says of one submission."""

    time: datetime | None
    late: timedelta | None  # by Moodle's own deadline for this student


@dataclass(frozen=True)
class Worksheet:
    """Where its header and its columns are."""

    sheet: Sheet
    header: int
    maximum: int  # the grade is the column before it
    status: int
    changeable: int  # the time of the submission is the column after it
    due: int | None  # Moodle adds this column once anyone has an override

    @property
    def is_blind(self) -> bool:
        return self.status == 1

    def says_submitted(self, row: int) -> bool:
        has_time = re.search(r"\d", self.sheet.cell(row, self.changeable + 1))
        return bool(has_time or SUBMITTED.match(self.sheet.cell(row, self.status)))

    def is_draft(self, row: int) -> bool:
        return bool(DRAFT.search(self.sheet.cell(row, self.status).partition(" - ")[0]))

    def is_locked(self, row: int) -> bool:
        return name_key(self.sheet.cell(row, self.changeable)) in NO

    def has_grade_record(self, row: int) -> bool:
        """Whether the grade has a date. Moodle misreads one in another language or time zone."""
        return any(map(_is_a_date, self.sheet.rows[row][self.changeable + 2 :]))

    def own_deadline(self, row: int, zone: ZoneInfo) -> datetime | None:
        """Return the end of the row's extension, or else the date in its column of deadlines."""
        remarks = self.sheet.cell(row, self.status).split(" - ")[1:]
        extensions = (read_local(remark.partition(":")[2], zone) for remark in remarks)
        return next(filter(None, extensions), None) or read_local(
            self.sheet.cell(row, self.due), zone
        )

    def reports(self, rows: list[int], zone: ZoneInfo) -> dict[int, Reported]:
        """Return the time and the lateness of each row that has a submission."""
        remarks = {row: self.sheet.cell(row, self.status).split(" - ")[1:] for row in rows}
        # A remark with a colon is an extension, or says how long missing work is overdue.
        lengths = {
            row: next(filter(None, (read_duration(r) for r in own if ":" not in r)), None)
            for row, own in remarks.items()
        }
        found = {}
        for row in filter(self.says_submitted, rows):
            time = read_local(self.sheet.cell(row, self.changeable + 1), zone)
            stated, due = self.sheet.cell(row, self.due), self.own_deadline(row, zone)
            if time and due:
                late = time.astimezone(UTC) - due.astimezone(UTC)
                found[row] = Reported(time, max(late, timedelta()))
                continue
            # If Moodle calls nobody late, it may have no deadline, and then only the time tells.
            is_known = (due or stated or any(lengths.values())) and not self.is_draft(row)
            is_unread = not lengths[row] and any(
                re.search(r"\d", remark) and ":" not in remark for remark in remarks[row]
            )
            if time or not is_unread:
                on_time = timedelta() if is_known and not is_unread else None
                found[row] = Reported(time, lengths[row] or on_time)
        return found


def find_worksheet(sheet: Sheet, other_titles: set[str]) -> Worksheet | None:
    """`other_titles` head the first column of other lists, whose ids may look like Moodle's."""
    rows = [at for at in range(len(sheet.rows)) if PARTICIPANT.fullmatch(sheet.cell(at, 0))]
    rows = [at for at in rows if sum(map(bool, sheet.rows[at])) >= 4]
    if not rows or rows[0] == 0 or name_key(sheet.cell(rows[0] - 1, 0)) in other_titles:
        return None
    maximum = None
    for column in range(3, len(sheet.rows[rows[0]])):
        values = {sheet.cell(row, column) for row in rows}
        grades = (sheet.cell(row, column - 1) for row in rows)
        is_constant = len(values) == 1 and number_in(values.pop())
        if is_constant and all(not grade or number_in(grade) is not None for grade in grades):
            maximum = column
        elif maximum:
            break
    header = next(at for at in reversed(range(rows[0])) if any(sheet.rows[at]) or not at)
    titles = [name_key(title) for title in sheet.rows[header]]
    if not maximum or len(titles) <= maximum + 1 or number_in(sheet.cell(header, maximum)):
        return None
    emails = [at for at in range(maximum) if any("@" in sheet.cell(row, at) for row in rows)]
    by_place = 1 if maximum == 3 else max(emails, default=1) + 1
    status = next((at for at in range(maximum) if titles[at] in STATUS), by_place)
    after = range(maximum + 1, len(titles))
    answers = (at for at in after if name_key(sheet.cell(rows[0], at)) in YES | NO)
    due = _due_column(sheet, rows, titles, range(status + 1, maximum - 1))
    return Worksheet(sheet, header, maximum, status, next(answers, maximum + 1), due)


def _due_column(sheet: Sheet, rows: list[int], titles: list[str], between: range) -> int | None:
    """After the status come three dates: when submissions open, are due, and are cut off."""
    if named := [at for at in between if titles[at] in DUE]:
        return named[0]
    cells = (sheet.cell(row, at) for row in rows for at in between[:3])
    if len(between) >= 3 and all(_is_a_date(cell) for cell in cells if cell):
        return between[1]
    return None


def _is_a_date(text: str) -> bool:
    return len(text) <= LONGEST and bool(re.search(r"\d{4}.*\d:\d\d", text))
