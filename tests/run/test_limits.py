import contextlib
import os
import subprocess
import sys

import pytest

from autograder.model.limits import Limits
from autograder.run.session import Session
from tests.support import FULL, answered, at, credits, loose, verdict

TIGHT = Limits(
    cell_cpu_seconds=1,
    cell_wall_seconds=3,
    notebook_cpu_seconds=6,
    memory_mb=1500,
    processes=8,
    disk_mb=8,
    cell_output_mb=0.1,
)
CHILDREN = "import os, time\nfor _ in range({}):\n  if not os.fork():\n    {}; time.sleep(9); os._exit(0)\ntime.sleep(9)"
TROUBLE = {
    "while True: pass": "ran out of processor time",
    "sum(range(10**12))": "ran out of processor time",
    "while True: print('flood' * 100)": "ran out of processor time",
    "import time; time.sleep(60)": "waited too long",
    "import ctypes; ctypes.string_at(0)": "crashed the kernel",
    "import os; os._exit(0)": "crashed the kernel",
    "big = bytearray(2 * 10**9)": "ran out of memory",
    "import numpy\nkept = []\nwhile True: kept.append(numpy.empty(10**5))": "ran out of memory",
    CHILDREN.format(12, "pass"): "more than 8 processes",
}


@pytest.mark.parametrize("mode", ["namespaces", "landlock"])
@pytest.mark.parametrize("code", TROUBLE)
def test_a_bad_cell_costs_only_its_question_and_is_named(template, grade, launch, mode, code):
    book = answered(template, {"double-answer": code})
    result = grade(book, launch(mode, limits=TIGHT))
    assert credits(result) == FULL | {"double": 0}
    message = verdict(result, "double").findings[0].message
    assert TROUBLE[code] in message and "“2. Doubling”" in message


def test_what_a_cell_leaves_running_is_charged_to_that_cell(template, grade, launch):
    book = answered(template)
    threads = "import threading, time\nfor _ in range(10): threading.Thread(target=time.sleep, args=[9]).start()"
    book["cells"].insert(at(book, "centre-answer"), loose(threads))
    result = grade(book, launch(limits=TIGHT))
    assert credits(result) == FULL and result.stops[0].startswith("An added cell")


def test_a_function_that_hangs_costs_only_its_question(template, grade, launch):
    book = answered(template, {"double-answer": "def double(values):\n  while True: pass"})
    result = grade(book, launch(limits=TIGHT))
    assert credits(result) == FULL | {"double": 0}
    assert result.stops == ("On a new input, `double` ran out of processor time.",)


def test_several_hangs_leave_time_for_the_questions_after_them(template, grade, launch):
    book = answered(template)
    book["cells"][2:2] = [loose("while True: pass")] * 6
    assert credits(grade(book, launch(limits=TIGHT))) == FULL


def test_a_notebook_of_crashes_ends(template, grade, launch):
    book = answered(template)
    book["cells"] += [loose("import os; os._exit(0)")] * 200
    result = grade(book, launch(limits=TIGHT))
    assert credits(result) == FULL and "was not run" in result.stops[-1]


def test_deeply_nested_html_is_kept_as_plain_text(template, grade):
    nested = "from IPython.display import HTML\nHTML('<ul><li>' * 30_000)"
    result = grade(answered(template, {"offsets-answer": nested}))
    assert "text/html" not in str(result.notebooks) and "display.HTML object" in str(
        result.notebooks
    )


def test_a_flood_that_ends_is_cut_and_costs_nothing(template, grade, launch):
    book = answered(template)
    flood = "print('x' * 10**7)\nfor _ in range(500): display('y' * 10**4)"
    book["cells"].insert(at(book, "centre"), loose(flood))
    result = grade(book, launch(limits=TIGHT))
    assert credits(result) == FULL and len(str(result.notebooks)) < 200_000
    assert "cut short" in result.repairs[0]


@pytest.mark.parametrize("mode", ["namespaces", "landlock"])
@pytest.mark.parametrize("opener", ["open(str(n), 'wb')", "tempfile.TemporaryFile()"])
def test_the_disk_cannot_be_filled(launch, mode, opener):
    code = f"import tempfile, time\nkept = [{opener} for n in range(30)]\nfor file in kept: file.write(bytes(2**20))\ntime.sleep(2)"
    with contextlib.closing(Session(launch(mode, limits=TIGHT), {}, [], 0)) as session:
        run = session.run(0, code)
    assert run.stopped in ("ran out of disk space", "wrote more than 8 MB of files")


def test_memory_is_counted_across_processes(launch):
    limits = Limits(memory_mb=1500)
    with contextlib.closing(Session(launch(limits=limits), {}, [], 0)) as session:
        run = session.run(0, CHILDREN.format(5, "kept = b'x' * (350 * 2**20)"))
    assert "more than 1500 MB of memory" in run.stopped


def test_a_busy_machine_does_not_stop_a_cell(launch):
    """The cell needs 0.6 s of a core that it shares with eight others: far past the wall limit."""
    spin = "import os; os.setsid(); os.sched_setaffinity(0, {CORE})\nfor _ in range(10**10): pass"
    work = "import time\nstart = time.process_time()\nwhile time.process_time() < start + 0.6: pass"
    with contextlib.ExitStack() as stack:
        session = Session(launch(limits=TIGHT), {}, [], 0)
        stack.callback(session.close)
        session.run(0, "pass")
        core = min(os.sched_getaffinity(0))
        os.sched_setaffinity(session._live[0].pid, {core})
        for _ in range(8):
            rival = subprocess.Popen([sys.executable, "-c", spin.replace("CORE", str(core))])
            stack.enter_context(rival)
            stack.callback(rival.kill)
        assert session.run(1, work).stopped == ""
