"""The commands that a staff page offers, each declared as a form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from autograder.model.errors import UserError

LONGEST = 2000  # characters in a field


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    option: str = ""  # without one, its value is an argument. A flag's may have {id} or a {field}
    kind: Literal["text", "student", "number", "lines", "flag", "choice", "file"] = "text"
    is_required: bool = False
    hint: str = ""
    choices: tuple[tuple[str, str], ...] = ()  # each value, with its words


@dataclass(frozen=True)
class Task:
    name: str
    title: str  # of its button
    command: str
    fields: tuple[Field, ...] = ()
    options: tuple[str, ...] = ()  # these may have {id}, and {folder} for what it writes
    takes_id: bool = True
    is_for_instructor: bool = False
    is_a_look: bool = False  # its table is the point, and its form is then used again


STUDENT = Field("student", "Student", "", "student", True, "An id, a name or an email address.")
REASON = Field("reason", "Reason, which the student sees", "--reason")
ORDER = Field(
    "order",
    "A Moodle download is",
    "--order",
    "choice",
    choices=(("", "dated by its files"), ("newer", "newer than the last"), ("older", "older")),
)
ASSIGN = Field(
    "assign",
    "Say whose an entry is",
    "--assign",
    "lines",
    hint="One `ENTRY=STUDENT` on each line. `ENTRY=ignore` leaves an entry out.",
)
UNMARKED = Field("unmarked", "Go on while work is unmarked", "--allow-unmarked", "flag")
AS_ZERO = Field("zero", "Give 0 for missing work", "--missing-as-zero", "flag")
URL = Field("url", "The address of this server", "--url", is_required=True)
DUE = 'Such as "2027-03-14 17:00", in the course\'s time zone, or "none".'
PAIRS = "One `ACCOUNT=STUDENT` on each line. `ACCOUNT=new` is for somebody who is not listed."
VARIANT = '"notebook", "own", a variant\'s number, or "none" to take that back.'

TASKS = {
    task.name: task
    for task in (
        Task(
            "release",
            "Release",
            "release",
            (
                Field(
                    "due", "Deadline", "--due", hint=f"{DUE} Leave it empty to keep it as it is."
                ),
                Field(
                    "same", 'Edited questions that are only reworded, or "all"', "--same", "lines"
                ),
                Field(
                    "variants",
                    "Sets of numbers to deal to the class",
                    "--variants",
                    hint="Such as 30, or 0 for the lesson's own. Leave it empty for no change.",
                ),
                Field("changed", "Those that ask something else", "--changed", "lines"),
            ),
            is_for_instructor=True,
        ),
        Task(
            "roster",
            "Read the list",
            "roster",
            (
                Field("file", "A class list or a grade file, CSV or xlsx", "", "file", True),
                Field("for", "Use its groups, or Moodle's times, here", "--for={id}", "flag"),
                Field("renamed", "Students whose names have changed", "--renamed", "lines"),
            ),
            takes_id=False,
        ),
        Task(
            "collect",
            "Collect",
            "collect",
            (Field("file", "The LMS download, as a zip", "--from", "file"), ORDER, ASSIGN),
        ),
        Task(
            "settle",
            "Settle these",
            "collect",
            (Field("file", "The download that has them", "--from", "file"), ORDER, ASSIGN),
        ),
        Task("grade", "Grade", "grade"),
        Task("moved", "Accept the new totals", "grade", options=("--yes",)),
        Task(
            "choose",
            "Grade this student",
            "grade",
            (
                Field("student", "Student", "--student", "student", True, STUDENT.hint),
                Field("use", "Which of their files to grade", "--use", "lines"),
                Field("blank", "Count their files as blank", "--blank", "flag"),
            ),
        ),
        Task("extend", "Extend", "extend", (STUDENT, Field("due", "Until", "", "text", True, DUE))),
        Task(
            "excuse",
            "Excuse",
            "excuse",
            (STUDENT, REASON, Field("undo", "Take the excuse back", "--undo", "flag")),
        ),
        Task(
            "give",
            "Give the total",
            "give",
            (STUDENT, Field("points", 'The total, or "none"', is_required=True), REASON),
        ),
        Task(
            "received",
            "Set the time",
            "received",
            (STUDENT, Field("time", "Handed in", "", "text", True, f'{DUE[:-1]}, or "on-time".')),
        ),
        Task(
            "attempts",
            "Show their attempts",
            "attempts",
            (
                STUDENT,
                Field("ignore", "Ignore the attempt with this number", "--ignore"),
                Field("keep", "Let this ignored one count again", "--keep"),
            ),
            is_a_look=True,
        ),
        Task(
            "had",
            "Set the release",
            "had",
            (
                Field(
                    "edition",
                    "The release that they had",
                    kind="choice",
                    is_required=True,
                    choices=(("earlier", "earlier"), ("latest", "latest"), ("none", "not known")),
                ),
                STUDENT,
            ),
        ),
        Task(
            "variants",
            "Show or set their variant",
            "variants",
            (
                STUDENT,
                Field("use", "Grade their work on", "--use", hint=VARIANT),
            ),
            is_a_look=True,
        ),
        Task(
            "feedback",
            "Send the feedback",
            "feedback",
            (UNMARKED,),
            ("--zip={folder}/feedback-{id}.zip",),
        ),
        Task(
            "fill",
            "Fill it in",
            "export",
            (
                Field("file", "The grade file that your LMS exported", "--into", "file", True),
                Field("column", "The column's title, if it is not the assignment's", "--column"),
                Field("most", "The column's maximum, if the file has none", "--out-of", "number"),
                Field("replace", "Replace other grades in the column", "--replace", "flag"),
                AS_ZERO,
                UNMARKED,
            ),
        ),
        Task(
            "export",
            "Write the table",
            "export",
            (AS_ZERO, UNMARKED),
            ("--output={folder}/grades-{id}.csv",),
        ),
        Task(
            "bind",
            "Bind the course",
            "lti bind",
            (Field("code", "The code that the LMS showed you", is_required=True),),
            takes_id=False,
            is_for_instructor=True,
        ),
        Task("members", "Read the class list from the LMS", "lti roster", takes_id=False),
        Task(
            "match",
            "Confirm these",
            "lti match",
            (
                Field("pairs", "Who is who", "", "lines", hint=PAIRS),
                Field(
                    "suggested", "Accept each who could be only one student", "--suggested", "flag"
                ),
            ),
            takes_id=False,
        ),
        Task(
            "send",
            "Show what would change",
            "lti send",
            (
                Field(
                    "penalty",
                    "Any late penalty is taken by",
                    "--penalty-by",
                    "choice",
                    choices=(
                        ("", ""),
                        ("clusterlab", "clusterlab, and the LMS has no late policy"),
                        ("canvas", "Canvas's late policy"),
                    ),
                ),
                Field(
                    "replace", "Students whose grade there may be overwritten", "--replace", "lines"
                ),
                Field("column", "The column's title, if several could be meant", "--column"),
                AS_ZERO,
            ),
        ),
        Task(
            "links",
            "Write the students' links",
            "links",
            (URL, Field("replace", "Students whose old link must end", "--replace", "lines")),
            ("--output={folder}/links.csv",),
            takes_id=False,
            is_for_instructor=True,
        ),
        Task(
            "staff",
            "Make the link",
            "links",
            (
                URL,
                Field("staff", "Their name", "--staff", is_required=True),
                Field(
                    "instructor", "They may also release, and make links", "--instructor", "flag"
                ),
                Field("replace", "End their old link", "--replace={staff}", "flag"),
            ),
            takes_id=False,
            is_for_instructor=True,
        ),
    )
}


def checked(task: Task, values: Mapping[str, str]) -> None:
    """Refuse what a browser would not have sent."""
    for field in task.fields:
        value = values.get(field.name, "")
        if field.is_required and not value:
            raise UserError(f"This needs a value: {field.label}.")
        if "\0" in value or len(value) > LONGEST * (50 if field.kind == "lines" else 1):
            raise UserError(f"This is too long, or is not text: {field.label}.")


def arguments_of(
    task: Task, assignment_id: str, values: Mapping[str, str], folder: str, *, yes: bool
) -> list[str]:
    """Return the command's arguments. What was typed can never be taken for an option."""
    known = {**values, "id": assignment_id, "folder": folder}
    options = [option.format(**known) for option in task.options]
    rest = [assignment_id] if task.takes_id else []
    for field in (field for field in task.fields if values.get(field.name)):
        value = f"{folder}/{values[field.name]}" if field.kind == "file" else values[field.name]
        if field.kind == "flag":
            options.append(field.option.format(**known))
        elif field.kind == "lines":
            lines = filter(None, map(str.strip, value.splitlines()))
            if field.option:
                options += (f"{field.option}={line}" for line in lines)
            else:
                rest += lines
        elif field.option:
            options.append(f"{field.option}={value}")
        else:
            rest.append(value)
    return [*task.command.split(), *options, *(["--yes"] if yes else []), "--", *rest]


def summary_of(task: Task, values: Mapping[str, str], *, yes: bool) -> str:
    """Return what was asked for, as the page's history has it."""
    said = [
        field.label.lower() if field.kind == "flag" else " ".join(values[field.name].split())
        for field in task.fields
        if values.get(field.name)
    ]
    details = "; ".join([*said, *(["with a yes"] if yes or "--yes" in task.options else [])])
    return f"`{task.command}` {details}".strip()


def terms_in(said: str, task: Task) -> dict[str, str]:
    """Return the page's own words for each command and option that a message names."""
    commands = {f"clusterlab {one.command}": one.title for one in reversed(TASKS.values())}
    commands |= {"clusterlab mark": "Go on marking", "clusterlab status": "Students"}
    fields = (field for one in (*TASKS.values(), task) for field in one.fields)
    known = commands | {field.option.partition("=")[0]: field.label for field in fields}
    named = re.findall(r"clusterlab (?:lti )?\w+|--[a-z-]+", said)
    return {term: known[term] for term in named if term in known}
