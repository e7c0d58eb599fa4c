"""Run the command behind a form, as a process of its own, and keep what it says.

So a page has the command's own guard and refusals, and no command can stop the server.
"""

import asyncio
import json
import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.formats.files import replacing_folder, write_file
from autograder.model.errors import UserError
from autograder.model.switches import ACTING_AS, AS_EVENTS
from autograder.record.jobs import note_ending, note_job
from autograder.record.undecided import undecided
from autograder.serving.desk import Desk
from autograder.staff.tasks import Task, arguments_of, summary_of

MOST_RUNNING, MOST_KEPT = 4, 30
LONGEST_EVENT = 2**26  # bytes. One event holds a whole table


class Ending(StrEnum):
    DONE = "done"
    STOPPED = "not finished"
    ASKS = "needs a yes"


@dataclass
class Job:
    id: str
    task: Task
    assignment_id: str
    who: str
    values: dict[str, str]  # by field. A file's is its name in `folder`
    folder: Path
    yes: bool = False
    with_yes: list[str] = field(default_factory=list)  # the options that the question gave
    said: list[dict[str, Any]] = field(default_factory=list)
    progress: tuple[int, int] | None = None
    ending: Ending | None = None

    @property
    def sent(self) -> Path | None:
        return self.folder / self.values["file"] if self.values.get("file") else None

    @property
    def is_open(self) -> bool:
        """Return whether its form is still needed."""
        return self.ending is Ending.STOPPED or self.task.is_a_look

    @property
    def words(self) -> str:
        """Return the messages that the page shows."""
        return " ".join(one.get("text", "") for one in self.said if one["kind"] != "next")

    @property
    def written(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*") if path != self.sent)


@dataclass(frozen=True)
class Runner:
    desk: Desk
    folder: Path  # which goes when the server stops
    jobs: dict[str, Job] = field(default_factory=dict)
    running: set[asyncio.Task[None]] = field(default_factory=set)

    def waiting_download(self, assignment_id: str) -> Path | None:
        """Return the download whose entries need a decision, if it came through a page."""
        return next(self._downloads(assignment_id).glob("*"), None)

    def _downloads(self, assignment_id: str) -> Path:
        return self.desk.course.state / "downloads" / assignment_id

    def start(self, job: Job, file: bytes | Path | None) -> None:
        if len(self.running) >= MOST_RUNNING:
            raise UserError(f"{MOST_RUNNING} commands are running. Try again when one has ended.")
        job.folder.mkdir()
        if job.sent and isinstance(file, Path):
            os.link(file, job.sent)
        elif job.sent and isinstance(file, bytes):
            write_file(job.sent, file)
        self.jobs[job.id] = job
        for old in [one for one in self.jobs.values() if one.ending][:-MOST_KEPT]:
            shutil.rmtree(self.jobs.pop(old.id).folder, ignore_errors=True)
        task = asyncio.create_task(self._run(job))
        self.running.add(task)
        task.add_done_callback(self.running.discard)

    async def _run(self, job: Job) -> None:
        ending, summary = Ending.STOPPED, summary_of(job.task, job.values, yes=job.yes)
        try:
            before = await self._at_desk(undecided, job.assignment_id)
            await self._at_desk(note_job, job.id, job.assignment_id, job.who, summary)
            ending = await self._command(job)
            await self._at_desk(note_ending, job.id, ending)
            if job.task.command == "collect":
                self._keep_download(job, before, await self._at_desk(undecided, job.assignment_id))
        except Exception as error:  # the page must never wait for good
            job.said.append({"kind": "failure", "text": f"The server failed: {error}"})
        finally:
            job.ending = ending

    async def _at_desk(self, task: Any, *args: Any) -> Any:
        return await asyncio.wrap_future(self.desk.do(lambda desk: task(desk.book, *args)))

    async def _command(self, job: Job) -> Ending:
        root = self.desk.course.root
        folder = os.path.relpath(job.folder, root)
        arguments = arguments_of(job.task, job.assignment_id, job.values, folder, yes=job.yes)
        at = arguments.index("--")
        arguments[at:at] = job.with_yes
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "autograder", *arguments),
            cwd=root,
            env=os.environ | {ACTING_AS: job.who, AS_EVENTS: "1"},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            limit=LONGEST_EVENT,
        )
        try:
            assert process.stdout
            async for line in process.stdout:
                _hear(job, line.decode(errors="replace").replace(f"{folder}/", ""))
        except BaseException:  # the server is stopping. Every command is safe to end at any point
            with suppress(ProcessLookupError):
                process.terminate()
            raise
        finally:
            await process.wait()
        if any(event["kind"] == "question" for event in job.said):
            return Ending.ASKS
        return Ending.STOPPED if process.returncode else Ending.DONE

    def _keep_download(self, job: Job, before: dict[str, str], after: dict[str, str]) -> None:
        """Keep a download for as long as its entries wait, so that nobody need send it again."""
        if not after:
            shutil.rmtree(self._downloads(job.assignment_id), ignore_errors=True)
        elif job.sent and (after.keys() - before or not self.waiting_download(job.assignment_id)):
            with replacing_folder(self._downloads(job.assignment_id)) as draft:
                os.link(job.sent, draft / job.sent.name)


def _hear(job: Job, line: str) -> None:
    """Take one line of the command's output. A library's own log is not an event."""
    event = {"kind": "log", "text": line.rstrip()}
    with suppress(ValueError):
        event = json.loads(line) if line.startswith('{"kind": ') else event
    if event["kind"] == "progress":
        job.progress = int(event["done"]), int(event["total"])
    elif event["kind"] == "table" or event["text"]:
        job.said.append(event)


def safe_name(filename: str) -> str:
    """Return an upload's own name, as far as a folder can hold it."""
    name = PurePosixPath(filename.replace("\\", "/")).name
    name = "".join(filter(str.isprintable, name)).lstrip(".")
    return name.encode()[-150:].decode(errors="ignore") or "upload"
