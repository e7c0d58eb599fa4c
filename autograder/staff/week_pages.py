"""The page of one assignment's week, and what its forms do."""

import asyncio
import re
import secrets
from pathlib import Path
from typing import Any

from tornado import web

from autograder.lti.matching import Matcher
from autograder.model.errors import UserError
from autograder.pages.by_variant import by_variant
from autograder.pages.report import report_page
from autograder.pages.status import headline, notes_on, summary_of
from autograder.record.accounts import waiting_accounts
from autograder.record.jobs import past_jobs
from autograder.record.lms import bound_course, connection, platform_of
from autograder.record.people import NOT_PEOPLE, of_kind, people
from autograder.record.places import count_waiting
from autograder.record.sync import sync
from autograder.serving.desk import Desk, required
from autograder.serving.web import UNKNOWN, Refusal, Upload
from autograder.staff.page import StaffPage
from autograder.staff.runner import Ending, Job, safe_name
from autograder.staff.tasks import TASKS, Task, checked, terms_in

MOST_MB = 500  # an upload is held in memory


def _week(desk: Desk, assignment_id: str) -> dict[str, Any]:
    course, book = desk.course, desk.book
    record, problem = None, ""
    try:
        if assignment_id in course.assignment_ids("release"):
            record = required(desk, assignment_id)
    except UserError as error:  # the instructor's form may be what mends it
        problem = str(error)
    summary, others = summary_of(course, assignment_id, record), of_kind(book, *NOT_PEOPLE)
    matcher = Matcher(book, connection(book)[0]) if waiting_accounts(book) else None
    return {
        "summary": summary,
        "problem": problem,
        "headline": headline(summary).removeprefix(assignment_id).lstrip(",: "),
        "notes_on": notes_on,
        "waiting": count_waiting(record) if record else 0,
        "people": [one for name, one in sorted(people(book).items()) if name not in others],
        "has_editions": bool(record and any(one.earlier for one in record.assignment.notebooks)),
        "has_variants": bool(record and record.assignment.variants),
        "lms": platform_of(book),
        "bound": bound_course(book),
        "accounts": [(one, matcher.candidates(one)) for one in matcher.waiting()]
        if matcher
        else [],
        "history": past_jobs(book, assignment_id),
        "course": course,
    }


class Assignments(StaffPage):
    def get(self, token: str) -> None:
        course = self.desk.course
        ids = {"ids": course.assignment_ids(), "released": course.assignment_ids("release")}
        self.show("staff_start.html", ids)


class AddSlash(StaffPage):
    def get(self, token: str) -> None:
        self.redirect(f"{token}/")


class WeekPage(StaffPage):
    needs_release = False

    def job(self, job_id: str) -> Job | None:
        job = self.office.runner.jobs.get(job_id)
        if job and job.assignment_id == self.assignment_id and self.may_run(job.task):
            return job
        return None

    def may_run(self, task: Task) -> bool:
        return self.staff.is_instructor or not task.is_for_instructor

    async def show_week(self, job: Job | None = None) -> None:
        runner = self.office.runner
        jobs = {name: one for name in list(runner.jobs) if (one := self.job(name))}
        values: dict[str, Any] = {
            "job": job,
            "jobs": jobs,
            "terms": job and terms_in(job.words, job.task),
            "key": secrets.token_hex(8),
            "most_mb": self.most_mb,
        }
        values |= {"tasks": TASKS, "download": runner.waiting_download(self.assignment_id)}
        self.show("week.html", await self.at_desk(_week, self.assignment_id) | values)

    @property
    def most_mb(self) -> float:
        return min(MOST_MB, self.desk.course.download_mb)


class Week(WeekPage):
    async def get(self, *path: str) -> None:
        await self.show_week()


@web.stream_request_body
class Start(Upload, WeekPage):
    async def prepare(self) -> None:
        await super().prepare()
        if not (task := TASKS.get(self.path_args[2])) or self.request.method != "POST":
            raise Refusal(404, UNKNOWN)
        if not self.may_run(task):
            raise Refusal(403, "Only the instructor may release, make links, or bind a course.")
        self.task = task
        self.expect_body(self.most_mb, "Ask the instructor to collect it on the server.")

    async def post(self, *path: str) -> None:
        fields, files = await asyncio.to_thread(self.form)
        runner, task, yes = self.office.runner, self.task, bool(fields.get("yes"))
        # A form has one key, so a double tap starts one job.
        key = re.sub(r"[^0-9a-f]", "", fields.get("key", ""))[:16] or secrets.token_hex(8)
        job_id, earlier = f"{key}{task.name}{'yes' * yes}", self.job(fields.get("earlier", ""))
        values = {f.name: fields.get(f.name, "").strip() for f in task.fields if f.kind != "file"}
        if yes and not (earlier and earlier.task is task and earlier.ending is Ending.ASKS):
            raise UserError("That question is no longer open. Go back, and run the step again.")
        values = dict(earlier.values) if yes and earlier else _with_decisions(values, fields)
        file = self._file(values, files, earlier)
        job = Job(job_id, task, self.assignment_id, self.staff.name, values, runner.folder / job_id)
        if yes and earlier:
            job.yes = True
            job.with_yes = [option for one in earlier.said for option in one.get("options", ())]
        if (first := runner.jobs.get(job_id)) and (first.values != values or first.ending):
            job.id += secrets.token_hex(4)  # the form was sent again, after going back
            job.folder = runner.folder / job.id
        try:
            checked(task, values)
            if values.get("replace") and values.get("staff") == self.staff.name:
                raise UserError("This would end the link that you are using. Do it on the server.")
            if job.id not in runner.jobs:
                runner.start(job, file)
        except UserError as error:  # the form comes back as it was typed
            job.ending, job.said = Ending.STOPPED, [{"kind": "failure", "text": str(error)}]
            self.set_status(422)
            return await self.show_week(job)
        return self.redirect(f"job-{job.id}", status=303)

    def _file(
        self, values: dict[str, str], files: list[tuple[str, bytes]], earlier: Job | None
    ) -> bytes | Path | None:
        """Return the file that was sent, or the one that was sent before, and note its name."""
        if not any(field.kind == "file" for field in self.task.fields):
            return None
        if files:
            values["file"] = safe_name(files[0][0])
            return files[0][1]
        kept = earlier.sent if earlier and earlier.task is self.task else None
        if self.task.name == "settle":
            kept = kept or self.office.runner.waiting_download(self.assignment_id)
        values["file"] = kept.name if kept else ""
        return kept


def _with_decisions(values: dict[str, str], fields: dict[str, str]) -> dict[str, str]:
    """Add what was said of each undecided entry, which has a field of its own."""
    said = [
        f"{bytes.fromhex(entry[1]).decode(errors='replace')}={who.strip()}"
        for name, who in fields.items()
        if (entry := re.fullmatch(r"entry:((?:[0-9a-f]{2})+)", name)) and who.strip()
    ]
    return values | {"assign": "\n".join(said)} if said else values


class JobPage(WeekPage):
    async def get(self, token: str, assignment_id: str, job_id: str) -> None:
        if not (job := self.job(job_id)):
            self.redirect("week")
        elif job.ending:
            await self.show_week(job)
        else:
            self.show("job.html", {"job": job})


class JobProgress(WeekPage):
    def get(self, token: str, assignment_id: str, job_id: str) -> None:
        job = self.job(job_id)
        self.write({"is_running": bool(job and not job.ending), "progress": job and job.progress})


class JobFile(WeekPage):
    async def get(self, token: str, assignment_id: str, job_id: str, name: str) -> None:
        job = self.job(job_id)
        for path in job.written if job and job.ending else ():
            if path.name == name:
                return self.attach(name, await asyncio.to_thread(path.read_bytes))
        raise Refusal(404, "That file is no longer kept. Run the step again.")


class StudentVersion(StaffPage):
    async def get(self, token: str, assignment_id: str) -> None:
        path = self.desk.course.step("release") / f"{assignment_id}.zip"
        self.attach(path.name, await asyncio.to_thread(path.read_bytes))


class Report(StaffPage):
    async def get(self, token: str, assignment_id: str) -> None:
        record = await self.at_desk(required, assignment_id)
        found = await self.at_desk(lambda _: sync(record))
        facts = record.assignment, found, await self.at_desk(lambda _: by_variant(record, found))
        # Comparing a class takes seconds, and no marker should wait for that.
        self.write(await asyncio.to_thread(report_page, *facts, self.nonce))
