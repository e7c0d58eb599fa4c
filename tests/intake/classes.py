"""Synthetic class lists and grade files, for the tests of groups, times and the end of term."""

import csv
import io
from pathlib import Path

from tests.support import write

PENALTY = "c.Clusterlab.late_share_per_day = 0.1"
ON_TIME = "Submitted for grading", "Wednesday, 3 March 2027, 6:00 PM"
NOTHING = "No submission", "-"


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def worksheet(course, *rows, blind=False, groups=False, locked=()):
    """Each row is a participant id, a name, a status with its time, and perhaps a group."""
    names = slice(0, 0 if blind else 2)
    header = [
        "Identifier", *["Full name", "Email address"][names], "Status", *["Group"] * groups, "Grade",
        "Maximum Grade", "Grade can be changed", "Last modified (submission)",
        "Last modified (grade)", "Feedback comments",
    ]  # fmt: skip
    body = (
        [
            f"Participant {number}", *[name, f"{name.split()[0].lower()}@example.org"][names], state,
            *group, "", "10.00", "No" if number in locked else "Yes", time, "-", "",
        ]
        for number, name, (state, time), *group in rows
    )  # fmt: skip
    return write(course.parent / "worksheet.csv", as_csv([header, *body]))


def canvas_file(course, *names, column="mini (72)", most="10.00", grades=None, group=None):
    """The students' Canvas ids count from 101, and each login is the first name."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column]
    rows = [[*header, *["Group"] * bool(group)], ["    Points Possible", "", "", "", "", most]]
    for at, name in enumerate(names):
        first, last = name.split()
        cells = [f"{last}, {first}", 101 + at, "", first.lower(), "A", grades[at] if grades else ""]
        rows.append([*cells, *([group[at]] if group else [])])
    return write(course.parent / "canvas.csv", as_csv(rows))


def filled(cli, path, *more, assignment="mini"):
    """The grades that go to the LMS, in the file's order, and what was printed."""
    printed = cli("export", *filter(None, [assignment]), "--into", path, *more)
    out = Path(path).with_stem(f"{path.stem}-{assignment or 'course'}-filled")
    header, *rows = csv.reader(io.StringIO(out.read_text("utf-8-sig")))
    at = header.index("Grade") if "Grade" in header else -1
    return [row[at] for row in rows if "Points Possible" not in row[0]], printed
