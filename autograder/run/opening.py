"""The given cells before a notebook's first answer are the same for a class, so they run once."""

import socket
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

OPEN = b"open"  # asks for a second parent, where other requests name a mode of confinement
MOST_KEPT = 6  # each is a process that holds a notebook's data
LONGEST_SECONDS = 300


@dataclass(frozen=True)
class Opening:
    """The course's own code, and all that it runs on. Nothing in it comes from a student."""

    files: tuple[tuple[str, bytes], ...]
    seed: int
    cells: tuple[tuple[int, str], ...]  # the number and the source of each
    room: int  # for each one's outputs
    family: Hashable  # the same for the same cells on each variant's numbers


@dataclass(frozen=True)
class SecondParent:
    control: socket.socket
    replies: tuple[dict[str, Any], ...]


@dataclass
class _Entry:
    making: threading.Lock = field(default_factory=threading.Lock)
    is_tried: bool = False
    parent: SecondParent | None = None


class Openings:
    """A second parent is not confined, so it is given only cells that have run well confined.

    One variant's run stands for the others, whose cells differ only in numbers.
    """

    def __init__(self) -> None:
        self._entries: dict[Opening, _Entry] = {}  # the one used last comes last
        self._families: set[Hashable] = set()  # that have run well
        self._guard = threading.Lock()

    def has_run_well(self, opening: Opening) -> None:
        self._families.add(opening.family)

    def parent_for(self, opening: Opening, first: socket.socket) -> SecondParent | None:
        """Return the parent that has run these cells. `first` reaches the warm parent."""
        if opening.family not in self._families:
            return None
        with self._guard:
            entry = self._entries[opening] = self._entries.pop(opening, _Entry())
            while len(self._entries) > MOST_KEPT:
                _close(self._entries.pop(next(iter(self._entries))))
        with entry.making:
            if not entry.is_tried:
                entry.is_tried, entry.parent = True, _start(opening, first)
            return entry.parent

    def close(self) -> None:
        with self._guard:
            while self._entries:
                _close(self._entries.popitem()[1])


def _close(entry: _Entry) -> None:
    if entry.parent:
        entry.parent.control.close()


def _start(opening: Opening, first: socket.socket) -> SecondParent | None:
    from autograder.run import values  # brings pandas, which must not delay the warm parent's start

    control, their_control = socket.socketpair(type=socket.SOCK_SEQPACKET)
    channel, their_channel = socket.socketpair()
    channel.settimeout(LONGEST_SECONDS)
    files = dict(opening.files)
    start = {"files": files, "released": list(files), "seed": opening.seed}
    cells = [
        {"number": number, "source": source, "forgiving": False, "room": opening.room}
        for number, source in opening.cells
    ]
    try:
        with channel, channel.makefile("rb") as stream:
            with their_channel, their_control:
                socket.send_fds(first, [OPEN], [their_channel.fileno(), their_control.fileno()])
            channel.sendall(values.pack((start, cells)))
            replies = tuple(values.receive(stream) for _ in cells)
        if not any(reply["error"] for reply in replies):
            return SecondParent(control, replies)
    except (OSError, EOFError, values.BadMessage):
        pass  # each kernel then runs the cells itself
    control.close()
    return None
