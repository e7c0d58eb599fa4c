"""Run the commands in any order, and compare every output with a small model. All is synthetic.

For a long run: CLUSTERLAB_RUNS=150 .venv/bin/pytest tests/record/test_any_order.py -m slow
"""

import copy
import csv
import os
import re
import shutil
import statistics
import tempfile
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import Phase, event, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbgrader.api import Gradebook

from autograder.course.folder import open_course
from autograder.model.errors import UserError
from autograder.record.marking import MarkEntry, save_mark
from autograder.record.sync import sync
from autograder.serving import views
from autograder.serving.desk import open_desk, required
from autograder.serving.hand_in import hand_in
from tests.grading.test_best import TRIPLED
from tests.intake.classes import PENALTY, as_csv, worksheet
from tests.intake.test_lms import NO_PROSE
from tests.making.test_mending import add_spread
from tests.record.model import AUTOMATIC, BLIND, FAR, NAMED, STAND_IN, HandIn, Model, Work
from tests.support import SUMMED, answered, as_bytes, configure, status, write, zipped

CODE = {"right": {}, "summed": SUMMED, "tripled": TRIPLED}
ZONE = ZoneInfo("Europe/Madrid")
students, anyone = st.sampled_from(NAMED), st.sampled_from([*NAMED, BLIND, STAND_IN])
contents = st.tuples(st.sampled_from(list(AUTOMATIC)), st.sampled_from(["", "One.", "", "Two."]))
days, last_days = st.integers(1, 7), st.sampled_from([3, None, 5, 9, FAR])
group_names = st.sampled_from(["", "Lab 1-11", "Lab 11-1", "Members only"])


def at_noon(day, minute=0):
    return datetime(2020, 1, 1, 12, minute, tzinfo=ZONE) + timedelta(days=day)


def typed(day):
    return f"{at_noon(day):%Y-%m-%d}" if day else "none"


def number(text):
    return float(text) if text else None


class Course(RuleBasedStateMachine):
    def __init__(self, start, cli):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=start.parent))
        self.root = shutil.copytree(start, self.folder / "course")
        self.cli, self.model, self.backup, self.downloads = cli, Model(), None, []
        self.first_release = start
        self.known = {}  # each student's last outcome that the commands have shown
        os.chdir(self.root)

    def teardown(self):
        os.chdir(self.folder.parent)
        shutil.rmtree(self.folder)

    def run(self, *command):
        """Run a command whose facts the model has already. The guard must name each move."""
        model = self.model
        now = {person: model.outcome(person) for person in model.people()}
        moved = {p for p, old in self.known.items() if now.get(p) not in (None, old)}
        told = {model.meant(name) for name in model.told}
        if moved & told:
            event("a total that was out has moved")
            assert "needs your yes" in self.cli(*command, ok=False)
        printed = self.cli(*command, "--yes")
        if command[0] in ("roster", "extend", "excuse", "give") or not moved & told:
            assert moved <= set(re.findall(r"(\S+): the total for mini moves", printed)), printed

    def at_desk(self, task, *arguments):
        with open_desk(open_course(self.root)) as desk:
            return desk.do(task, *arguments).result()

    def notebook(self, work):
        root = self.root if work.is_of_second_release else self.first_release
        prose = {"why": work.prose} if work.prose else {}
        return as_bytes(answered(root, CODE[work.code] | prose, base=NO_PROSE))

    def new_hand_in(self, sender, content, day, is_updated=False):
        work = Work(*content, is_updated and self.model.is_released_again)
        return HandIn(sender, work, day, len(self.model.hand_ins))

    @initialize(sent=st.lists(st.tuples(students, contents, days), min_size=2, max_size=4))
    def start_with_graded_work(self, sent):
        self.move_deadline(3)
        for student, content, day in sent:
            self.upload(student, content, day, False)
        self.grade()

    @rule(student=students, content=contents, day=days, is_updated=st.booleans())
    def upload(self, student, content, day, is_updated):
        new = self.new_hand_in(student, content, day, is_updated)
        files = {"mini.ipynb": self.notebook(new.work)}
        sent = "mini", student, files, None, at_noon(day, new.order)
        if self.model.is_closed(student):
            event("an upload is refused")
            with pytest.raises(UserError, match="has closed"):
                self.at_desk(hand_in, *sent)
        else:
            self.at_desk(hand_in, *sent)
            self.model.hand_ins.append(new)

    @rule(student=students, content=contents, day=days, is_updated=st.booleans())
    def collect(self, student, content, day, is_updated):
        new = self.new_hand_in(student, content, day, is_updated)
        name = f"L_{student}_attempt_{at_noon(day, new.order):%Y-%m-%d-%H-%M-%S}_mini.ipynb"
        path = write(self.folder / f"{new.order}.zip", zipped({name: self.notebook(new.work)}))
        self.downloads.append(path)
        self.model.hand_ins.append(new)
        self.run("collect", "mini", "--from", path)

    @precondition(lambda self: self.downloads)
    @rule(data=st.data())
    def collect_again(self, data):
        self.run("collect", "mini", "--from", data.draw(st.sampled_from(self.downloads)))

    @precondition(lambda self: not any(one.sender == STAND_IN for one in self.model.hand_ins))
    @precondition(lambda self: self.model.deadline and not self.model.is_released_again)
    @rule(content=contents, day=days)
    def collect_blind(self, content, day):
        new = self.new_hand_in(STAND_IN, content, day)
        files = {"Participant_15_assignsubmission_file/mini.ipynb": self.notebook(new.work)}
        path = write(self.folder / "blind.zip", zipped(files))
        self.downloads.append(path)
        self.cli("collect", "mini", "--from", path, "--yes")
        self.model.hand_ins.append(new)
        self.backup = None  # an earlier one has neither the participant nor the time
        self.run("received", "mini", self.model.meant(STAND_IN), f"{at_noon(day):%Y-%m-%d %H:%M}")

    @precondition(lambda self: not self.model.is_revealed)
    @rule()
    def reveal(self):
        self.model.is_revealed = True
        if (known := self.known.pop(STAND_IN, None)) is not None:
            self.known[BLIND] = known
        sheet = worksheet(self.root, (15, "Eve Five", ("No submission", "-")))
        self.cli("roster", sheet, "--for", "mini", "--yes")
        self.known.pop(BLIND, None)

    @rule(groups=st.dictionaries(students, group_names, min_size=2))
    def read_groups(self, groups):
        self.model.groups |= groups
        path = write(self.folder / "groups.csv", as_csv([("username", "group"), *groups.items()]))
        self.run("roster", path, "--for", "mini")

    @rule()
    def read_roster_again(self):
        self.run("roster", "class.csv")

    @rule()
    def grade(self):
        model = self.model
        model.graded |= {model.latest(p).work for p in model.people() if model.latest(p)}
        self.run("grade", "mini")

    @rule(points=st.integers(0, 4), in_formgrader=st.booleans(), data=st.data())
    def mark(self, points, in_formgrader, data):
        model = self.model
        if not (graded := [person for person in model.people() if model.has_marks(person)]):
            return
        person = data.draw(st.sampled_from(graded))

        def on_the_page(desk):
            record = required(desk, "mini")
            standing = sync(record, [person]).owner(person)
            [mark] = (mark for mark in standing.last_marked.marks if mark.question.column == "why")
            if not in_formgrader or mark.manual == points:  # formgrader would write nothing new
                save_mark(
                    record, person, mark.question, MarkEntry(mark.version, points, (), "", "TA")
                )
            return standing.person.id

        owner = self.at_desk(on_the_page)
        with Gradebook("sqlite:///gradebook.db", "course") as book:
            grade = book.find_grade("why", "mini", "mini", owner)
            grade.manual_score, grade.needs_manual_grade = points, False
            book.db.commit()
        model.marks.append((model.latest(person), points))

    @rule(day=last_days)
    def move_deadline(self, day):
        """As formgrader does, which is much quicker than releasing again."""
        with Gradebook("sqlite:///gradebook.db", "course") as book:
            end = (
                f"{at_noon(day).replace(hour=23, minute=59).astimezone(ZoneInfo('UTC')):%F %T}"
                if day
                else None
            )
            book.update_or_create_assignment("mini", duedate=end)
        self.model.deadline = day

    @precondition(lambda self: not self.model.is_released_again)
    @rule(day=last_days)
    def release_again(self, day):
        add_spread(self.root)
        self.model.is_released_again, self.model.deadline = True, day
        self.model.graded, self.backup = set(), None  # an earlier one would not match release/
        self.cli("release", "mini", "--due", typed(day), "--yes")

    def enter(self, facts, person, value):
        facts.pop(person, None)
        facts[person] = value

    @rule(person=anyone, day=last_days)
    def extend(self, person, day):
        if person in self.model.people() and not (day and day < (self.model.deadline or 0)):
            self.enter(self.model.extensions, person, day)
            self.run("extend", "mini", person, typed(day))

    @rule(person=anyone, undo=st.booleans())
    def excuse(self, person, undo):
        if person in self.model.people():
            self.enter(self.model.excused, person, not undo)
            self.run("excuse", "mini", person, *["--undo"] * undo)

    @rule(person=anyone, points=st.sampled_from([8, None, 10]))
    def give(self, person, points):
        model = self.model
        if person not in model.people():
            return
        is_ruled = model.fact(model.given, person) or model.fact(model.excused, person)
        if points and model.has_marks(person) and not (model.groups.get(person) or is_ruled):
            assert "has graded work" in self.cli("give", "mini", person, points, ok=False)
            return
        work = model.latest(person) and model.latest(person).work
        self.enter(model.given, person, points and (points / model.most, len(model.hand_ins), work))
        self.run("give", "mini", person, points or "none")

    @rule()
    def feedback(self):
        model = self.model
        self.cli("feedback", "mini", "--allow-unmarked")
        final = (p for p in model.people() if model.outcome(p) not in (None, "missing"))
        model.told |= {*final, *filter(model.has_marks, model.people())}

    @rule()
    def back_up(self):
        self.backup = (
            shutil.copy(self.root / "gradebook.db", self.folder),
            copy.deepcopy(self.model),
        )

    @precondition(lambda self: self.backup)
    @rule()
    def restore(self):
        """Every hand-in stays, and so does feedback that is out. All else is as it was."""
        self.cli("restore", self.backup[0], "--yes")
        lasting = {"hand_ins": self.model.hand_ins, "told": self.model.told}
        self.model, self.known = replace(copy.deepcopy(self.backup[1]), **lasting), {}

    @rule()
    def lose_the_gradebook(self):
        (self.root / "gradebook.db").unlink()
        self.cli("restore")

    @invariant()
    def all_outputs_agree_with_the_model(self):
        model = self.model
        expected = {person: model.outcome(person) for person in model.people()}
        totals = {p: one if isinstance(one, int | float) else None for p, one in expected.items()}
        self.cli("export", "mini", "--allow-unmarked", "--yes")
        with Path("grades-mini.csv").open(encoding="utf-8-sig") as file:
            rows = {row["student"]: row for row in csv.DictReader(file)}
        assert {person: number(row["total"]) for person, row in rows.items()} == pytest.approx(
            totals
        )
        for person, outcome in expected.items():
            if outcome == "missing" and model.last_day(person) == FAR:
                assert rows[person]["status"] == "not yet due"
            elif isinstance(outcome, str):
                assert rows[person]["status"] == outcome
            if outcome is not None and (outcome != "missing" or person in self.known):
                self.known[person] = outcome
        owners = self.check_status(totals)
        self.check_pages(expected)
        self.check_formgrader(owners, rows)
        self.check_report(expected, totals)

    def check_status(self, totals):
        shown, owners = {}, {}
        for one in status(self.cli)["students"]:
            for person in one["members"] or [one["id"]]:
                own = one["member_totals"].get(person, one["total"])
                shown[person], owners[person] = (
                    None if own in ("excused", "") else number(str(own) if own is not None else ""),
                    one["id"],
                )
        assert shown == pytest.approx(totals)
        return owners

    def check_pages(self, expected):
        def pages(desk):
            return {person: views.final_page(desk, "mini", person) for person in expected}

        told = {self.model.meant(name) for name in self.model.told}
        for person, page in self.at_desk(pages).items():
            is_final = expected[person] not in (None, "missing")
            assert bool(page) == (person in told and is_final and self.model.is_closed(person))
            if page and expected[person] != "excused":
                event("a page is read")
                total = float(re.search(r'class="score">([\d.]+) <small>out of', page)[1])
                assert total == pytest.approx(expected[person], abs=0.006)
                assert (self.root / f"feedback/{person}/mini/mini.html").read_text() == page

    def check_formgrader(self, owners, rows):
        with Gradebook("sqlite:///gradebook.db", "course") as book:
            found = {one.student_id: one for one in book.assignment_submissions("mini")}
            assert found.keys() <= {*owners.values()}
            for person in (p for p, row in rows.items() if row["status"] == "marked"):
                one = found[owners[person]]
                total = one.score - one.late_submission_penalty
                assert total == pytest.approx(float(rows[person]["total"]))
        with_work = {owners[p] for p in owners if self.model.latest(p)}
        assert {path.parent.name for path in self.root.glob("submitted/*/mini")} == with_work

    def check_report(self, expected, totals):
        is_marked = [
            self.model.has_marks(p)
            and not self.model.fact(self.model.given, p)
            and expected[p] != "excused"
            for p in expected
        ]
        if None not in expected.values() and any(is_marked):
            event("a report is read")
            self.cli("report", "mini")
            median = re.search(
                r"penalties, is ([\d.]+) out of", Path("report-mini.html").read_text()
            )
            known = [total for total in totals.values() if total is not None]
            assert float(median[1]) == pytest.approx(statistics.median(known), abs=0.006)


def run_machine(course, cli, runs, first_seed):
    configure(course, PENALTY)
    names = [(name, f"{name.title()} Five", f"{name}@example.org") for name in (*NAMED, BLIND)]
    cli("roster", write(course / "class.csv", as_csv([("username", "name", "email"), *names])))
    # Shrinking would take an hour, and a failure prints its steps anyway.
    chosen = settings(max_examples=runs, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(seed(first_seed)(lambda: Course(course, cli)), settings=chosen)


def test_a_few_orders(course, cli):
    run_machine(course, cli, 4, 1)


@pytest.mark.slow
def test_many_orders(course, cli):
    runs, first_seed = (int(os.environ.get(f"CLUSTERLAB_{name}", 20)) for name in ("RUNS", "SEED"))
    run_machine(course, cli, runs, first_seed)
