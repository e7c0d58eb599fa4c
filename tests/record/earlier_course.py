"""Run by an earlier release, with that release's own test helpers: make a synthetic course.

Usage: python earlier_course.py FOLDER format-1|format-2|format-3|best
"""

import json
import os
import shutil
import sys
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.cli import app
from tests import support
from tests.support import RIGHT, SUMMED, answered, write

root, story = Path(sys.argv[1]), sys.argv[2]
NO_PROSE = {name: text for name, text in RIGHT.items() if name != "why"}
STUDENTS = ("ana", "ben", "cy", "di", "eve", "flo", "gil", "hal", "ivy", "jo")


def cli(*arguments):
    app([*map(str, arguments)], standalone_mode=False)


def collect(files, assignment="mini"):
    shutil.rmtree(folder := root.parent / "download", ignore_errors=True)
    for name, content in files.items():
        write(folder / name, content)
    cli("collect", assignment, "--from", folder)


def mark_in_formgrader(student, cell, points, comment=None):
    with Gradebook("sqlite:///gradebook.db", "course") as book:
        grade = book.find_grade(cell, "mini", "mini", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            book.find_comment(cell, "mini", "mini", student).manual_comment = comment
        book.db.commit()


def on_day(student, day):
    return f"L_{student}_attempt_2020-03-{day:02}-09-00-00_mini.ipynb"


def worksheet(*names):
    header = ["Identifier", *["Full name", "Email address"] * bool(names), "Status", "Grade"]
    header += ["Maximum Grade", "Grade can be changed", "Last modified (submission)"]
    lines = [",".join(header)]
    for at, time in enumerate(['"Sunday, 1 March 2020, 6:00 PM"', "-"]):
        who = f"{names[at].title()} X,{names[at]}@example.org," if names else ""
        lines.append(f"Participant {15 + at},{who}Status,,10.00,Yes,{time}")
    return write(root.parent / "worksheet.csv", "\n".join(lines))


def mark_and_ask():
    from autograder.record.appeals import appeal

    from autograder.course.folder import open_course
    from autograder.record.gradebook import open_gradebook, released_assignment
    from autograder.record.marks import Change, marks_of, save_mark

    with open_gradebook(course := open_course(root)) as book:
        assignment = released_assignment(course, book, "mini")

        def save(at, *entered):
            mark = marks_of(book, assignment, "ivy")[at]
            save_mark(book, assignment, "ivy", mark.question, Change(mark.version, *entered))

        save(3, 1, (0,), "A start.", "Marker A")
        appeal(book, marks_of(book, assignment, "ivy")[3], "I argued it.")
        save(3, 4, (0, 1), "Agreed.", "Marker B")
        save(0, 1, (), "A fair try.", "Marker A")
        appeal(book, marks_of(book, assignment, "ivy")[1], "Look at this too.")


def second_edition():
    shutil.copytree(root / "assignments/mini", root / "assignments/next")
    shutil.copy(root / "solutions/checks/mini.py", root / "solutions/checks/next.py")
    cli("release", "next")
    collect({"ana.ipynb": answered(root, base=NO_PROSE, path="next/mini.ipynb")}, "next")
    book = json.loads((path := root / "assignments/next/mini.ipynb").read_text())
    book["cells"] += [
        support.cell("answer", "n-answer", support.solution("n = len(points)")),
        support.cell("test", "n", "assert n == 3", 2),
    ]
    write(path, book)
    cli("release", "next")
    collect({"ben.ipynb": answered(root, base=NO_PROSE, path="next/mini.ipynb")}, "next")
    cli("grade", "next")
    cli("export", "next")


cli("init", root, "--timezone", "UTC")
os.chdir(root)
for name in ("assignments", "data", "solutions"):
    shutil.rmtree(name)
support.add_mini(root)
support.configure(root, "c.Clusterlab.late_share_per_day = 0.1")
cli("release", "mini", "--due", "2020-03-04")
rows = (f"{name},{name.title()} X,{name}@example.org" for name in STUDENTS)
cli("roster", write(root / "class.csv", "\n".join(["username,name,email", *rows])))
cli("extend", "mini", "cy", "2020-03-09")
plain, summed = answered(root, base=NO_PROSE), answered(root, SUMMED)
collect({on_day("ana", 1): summed, on_day("ana", 2): answered(root), on_day("ivy", 5): summed})
if story == "best":
    support.configure(root, "c.Clusterlab.attempt_that_counts = 'best'")
    collect({on_day("jo", 1): plain, on_day("jo", 2): answered(root, SUMMED, base=NO_PROSE)})
    cli("grade", "mini")
    for student in ("ana", "ivy"):
        mark_in_formgrader(student, "why", 3)
elif story == "format-3":
    cli("grade", "mini")
    mark_in_formgrader("ana", "why", 3, "Nearly.")
    mark_in_formgrader("ivy", "why", 4)
    cli("excuse", "mini", "gil", "--reason", "Ill.")
    cli("links", "--staff", "Marker A")
elif story == "format-1":
    collect({on_day("cy", 7): plain})
    collect({"xjo_LATE_110_5001_mini.ipynb": plain})
    cli("grade", "mini")
    mark_in_formgrader("ana", "why", 3, "Nearly.")
    mark_in_formgrader("ivy", "why", 4, "Agreed.")
    mark_in_formgrader("ivy", "centre", 1)
else:
    groups = "username,group\nana,Red\nben,Red\ncy,Blue\ndi,Blue\n"
    cli("roster", write(root / "groups.csv", groups), "--for", "mini")
    collect({on_day("cy", 7): plain})
    collect({"Participant_15_assignsubmission_file/mini.ipynb": answered(root, {"why": "Blind."})})
    cli("roster", worksheet(), "--for", "mini")
    cli("grade", "mini")
    mark_in_formgrader("group-red", "why", 3, "Nearly.")
    mark_in_formgrader("participant-15", "why", 2)
    cli("give", "mini", "participant-16", "5")
    cli("roster", worksheet("eve", "flo"), "--for", "mini")
    cli("grade", "mini")
    cli("excuse", "mini", "gil", "--reason", "Ill.")
    cli("give", "mini", "hal", "8")
    cli("give", "mini", "ben", "7", "--reason", "Agreed with the group.")
    mark_and_ask()
    second_edition()
cli("feedback", "mini")
cli("export", "mini")
