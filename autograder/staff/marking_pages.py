"""The pages on which staff mark."""

import json
import re
import secrets
from typing import Any

from autograder.formats.sheets import number_in
from autograder.marking import steps
from autograder.marking.queue import Queue
from autograder.model.errors import UserError
from autograder.record import holds
from autograder.record.marking import MarkEntry
from autograder.serving.web import Refusal
from autograder.staff.page import StaffPage


class MarkingPage(StaffPage):
    async def prepare(self) -> None:
        await super().prepare()
        seat = re.sub(r"\W", "", self.get_query_argument("seat", ""))[:16] or secrets.token_hex(4)
        queue = self.office.queues.setdefault(self.assignment_id, Queue())
        self.seat = steps.Seat(self.assignment_id, self.staff.name, seat, queue)
        self.names = self.get_query_argument("names", "") == "1"
        self.keep = f"seat={seat}&names=1" if self.names else f"seat={seat}"
        self.after = self.get_query_argument("after", "")  # the answer that this tab has left
        if self.after and self.request.method == "GET":
            await self.at_desk(lambda desk: holds.let_go(desk.book, seat, self.after))

    def show(self, template: str, values: dict[str, Any]) -> None:
        super().show(template, {"keep": self.keep, "names": self.names, "seat": self.seat} | values)


class Index(MarkingPage):
    async def get(self, *path: str) -> None:
        sought = self.get_query_argument("who", "")[:200]
        self.show("marking_index.html", await self.at_desk(steps.index, self.seat, sought))


class Next(MarkingPage):
    async def get(self, *path: str) -> None:
        grade_id = await self.at_desk(steps.take_next, self.seat, self.after)
        self.redirect(f"answer-{grade_id}?{self.keep}" if grade_id else f"./?{self.keep}")


class Answer(MarkingPage):
    async def get(self, token: str, assignment_id: str, grade_id: str) -> None:
        if not self.get_query_argument("seat", ""):  # or a reload would be another seat
            return self.redirect(f"?{self.keep}")
        return self.show("marking.html", await self.at_desk(steps.answer, self.seat, grade_id))

    async def post(self, token: str, assignment_id: str, grade_id: str) -> None:
        entry = _entry(self.request.body, self.seat.who)
        self.set_header("Content-Type", "text/plain")
        self.write(await self.at_desk(steps.save, self.seat, grade_id, entry))

    async def put(self, token: str, assignment_id: str, grade_id: str) -> None:
        """The page says that it is still open, or that it is closing."""
        seat = self.seat
        if self.request.body == b"leaving":
            await self.at_desk(lambda desk: holds.note_closed(desk.book, seat.id, grade_id))
        else:
            await self.at_desk(lambda desk: holds.hold(desk.book, seat.id, seat.who, grade_id))


def _entry(body: bytes, who: str) -> MarkEntry:
    try:
        fields = json.loads(body)
        typed, ticked = fields["points"].strip(), tuple(map(int, fields["ticked"]))
        comment, visit = (
            fields.get(name, "").encode(errors="replace").decode() for name in ("comment", "visit")
        )
        entry = MarkEntry(fields["version"], number_in(typed), ticked, comment, who, visit[:64])
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise Refusal(400, "The request is not a mark.") from None
    if typed and entry.points is None:
        raise UserError(f"{typed!r} is not a number of points.")
    return entry
