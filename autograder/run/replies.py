"""Read a kernel's replies. The student's code may have written any of them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from autograder.run.values import BadMessage

# The kernel sends only the key, so a notebook cannot put words in the grader's mouth.
NOTES = {
    "chained": "A change to a column was written back to its table, as it was before pandas 3.",
    "install": "An install or download command was skipped: the grader has no network.",
    "backend": "A choice of matplotlib backend was skipped: plots are drawn in the notebook.",
    "data": "Data read from another path or address was read from the released file.",
}
ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass(frozen=True)
class Raised:
    kind: str
    message: str
    missing_name: str = ""  # of a NameError
    # The cell and the line of each of the notebook's calls that led to it, the outermost first.
    places: tuple[tuple[int, int], ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        first_line = self.message.strip().partition("\n")[0][:200].replace("`", "'")
        return f"`{self.kind}: {first_line}`" if first_line else f"`{self.kind}`"


@dataclass(frozen=True)
class CellRun:
    outputs: tuple[dict[str, Any], ...] = ()  # in notebook form, but not yet safe to show
    error: Raised | None = None
    stopped: str = ""  # why the cell never finished
    cut: bool = False  # some output was dropped
    wrote_stderr: bool = False
    result: str | None = None  # the text of its last expression
    notes: tuple[str, ...] = ()
    skipped: tuple[Raised, ...] = ()  # why statements that need another machine were skipped
    unset: dict[str, Raised] = field(default_factory=dict)  # the names that those would have set


def read_error(reply: dict[str, Any]) -> Raised | None:
    return None if reply.get("error") is None else _raised(reply["error"])


def _raised(raw: Any) -> Raised:
    match raw:
        case [str(kind), str(message), str(name), *places]:
            where = tuple(map(_place, places[:20]))
            return Raised(re.sub(r"\W", "", kind)[:60], message[:1000], name[:100], where)
    raise BadMessage("not an error")


def _place(raw: Any) -> tuple[int, int]:
    match raw:
        case (int(cell), int(line)):
            return cell, line
    raise BadMessage("not a place")


def read_work(reply: dict[str, Any], key: str = "work") -> float:
    """Return the work that the kernel has counted since its rerun began."""
    work = reply.get(key)
    return work if isinstance(work, float) and work > 0 else 0.0


def read_sorts(reply: dict[str, Any]) -> dict[str, tuple[str, int]]:
    """Return each variable's sort and length, by name."""
    sorts = {}
    for name, sort in found.items() if isinstance(found := reply.get("value"), dict) else ():
        match name, sort:
            case str(), (str(kind), int(length)) if name.isidentifier() and len(name) < 60:
                sorts[name] = kind, length
    return dict(islice(sorts.items(), 500))


def is_missing(action: str, reply: dict[str, Any]) -> bool:
    """Whether a variable, function or figure is not there yet, so a later cell may supply it."""
    if error := reply.get("error"):
        return bool(error.missing_name) or error.kind == "NotImplementedError"
    value = reply.get("value")
    if action == "panels":
        return isinstance(value, list) and not value
    return "missing" in reply or (action == "fetch" and value is None)


def read_routine(reply: dict[str, Any]) -> str:
    """Return the library routine that a call entered, if it entered one."""
    match reply.get("routine"):
        case [name, *_]:
            return re.sub(r"[^\w.]", "", str(name))[:100]
    return ""


def read_skipped(reply: dict[str, Any]) -> list[Raised]:
    """Return why statements were skipped during a call."""
    causes = reply.get("skipped")
    with suppress(BadMessage):
        return [_raised(cause) for cause in causes[:5]] if isinstance(causes, list) else []
    return []


def read_stamps(reply: dict[str, Any]) -> tuple[dict[str, Any], set[float]]:
    match reply.get("value"):
        case [dict(stamps), list(clustered)]:
            whole = {name: stamp for name, stamp in stamps.items() if isinstance(stamp, int)}
            return whole, {total for total in clustered if isinstance(total, float)}
    return {}, set()


def read_tables(reply: dict[str, Any], axes: int) -> list[str]:
    found = []
    for entry in listed if isinstance(listed := reply.get("value"), list) else ():
        match entry:
            case (str(name), int(has)) if has == axes and name.isidentifier() and len(name) < 60:
                found.append(name)
    return found


def exhausted(error: Raised | None) -> str:
    """What such a cell has filled stays full, so it counts as stopped and the kernel restarts."""
    if error and error.kind.endswith("MemoryError"):
        return "ran out of memory"
    if error and error.kind == "OSError" and "No space left on device" in error.message:
        return "ran out of disk space"
    return ""


def read_cell_run(reply: dict[str, Any], room: int) -> CellRun:
    error = read_error(reply)
    match reply:
        case {
            "outputs": list(outputs),
            "cut": bool(cut),
            "stderr": bool(stderr),
            "result": str() | None as result,
            "notes": list(keys),
            "skipped": list(causes),
            "unset": dict(names),
            "error": _,
        }:
            kept = []
            for output in (_output(raw, error) for raw in outputs[:1000]):
                room -= size_of(output)
                if room >= 0:
                    kept.append(output)
            notes = tuple(NOTES[key] for key in NOTES if key in map(str, keys))
            skipped = tuple(map(_raised, causes[:5]))
            unset = {str(name): _raised(cause) for name, cause in islice(names.items(), 200)}
            cut = cut or room < 0
            return CellRun(tuple(kept), error, "", cut, stderr, result, notes, skipped, unset)
    raise BadMessage("not a cell's reply")


def size_of(output: dict[str, Any]) -> int:
    return len(str(output))


def _output(raw: Any, error: Raised | None) -> dict[str, Any]:
    match raw:
        case {"output_type": "stream", "name": str(name), "text": str(text)}:
            name = "stderr" if name == "stderr" else "stdout"
            return {"output_type": "stream", "name": name, "text": ANSI.sub("", text)}
        case {"output_type": "display_data", "data": dict(data)}:
            bundle = {k: v for k, v in data.items() if isinstance(k, str) and isinstance(v, str)}
            return {"output_type": "display_data", "data": bundle, "metadata": {}}
        case {"output_type": "error", "traceback": str(text)}:
            return error_output(error.kind if error else "Error", ANSI.sub("", text))
    raise BadMessage("not an output")


def error_output(kind: str, text: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": kind, "evalue": "", "traceback": [text]}
