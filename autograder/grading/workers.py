"""Grade many submissions on this machine. Threads judge; the kernels are the processes."""

import contextlib
import ctypes
import functools
import gc
import os
import platform
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from autograder.checks.verdicts import Check
from autograder.course.assignment import Assignment
from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.limits import MB
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.run.launcher import Launcher

Graded = Generator[tuple[Submission, Result], None, None]


def grade_here(
    assignment: Assignment,
    launcher: Launcher,
    submissions: Iterable[Submission],
    jobs: int | None,
    *,
    early: bool = False,
    skips_closing: bool = False,
) -> Graded:
    """In the order they finish. Only a few submissions are in memory at a time."""
    grade = functools.partial(
        grade_submission,
        assignment,
        checks_of(assignment),
        launcher,
        early=early,
        skips_closing=skips_closing,
    )
    with judges(jobs) as (pool, count):
        yield from _in_window(lambda one: pool.submit(grade, one), iter(submissions), 2 * count)


@contextlib.contextmanager
def judges(jobs: int | None) -> Iterator[tuple[ThreadPoolExecutor, int]]:
    """Yield threads to judge in, and how many there are."""
    _tune_memory()
    # The count respects a container's quota. One more keeps the cores busy while a kernel closes.
    jobs = jobs or cpu_count() + 1
    # With one numerical thread each, sums come out the same for any number of jobs.
    pool = ThreadPoolExecutor(jobs, initializer=threadpool_limits, initargs=(1, "openmp"))
    with threadpool_limits(1), contextlib.ExitStack() as stack:
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        yield pool, jobs


@contextlib.contextmanager
def preparing(files: Mapping[str, bytes], checks: Mapping[str, Check]) -> Iterator[None]:
    """Work out the reference values on another core, while one notebook's kernel runs."""
    is_done = threading.Event()

    def prepare() -> None:
        values = dict.fromkeys(value for check in checks.values() for value in check.values)
        with contextlib.suppress(Exception):  # a check that needs the value will report it
            for value in values:
                if not is_done.is_set():
                    value.prepare(files)

    # As in the kernels, so that sums come out as they do in `grade`.
    os.environ["OMP_NUM_THREADS"] = "1"
    thread = threading.Thread(target=prepare)
    with threadpool_limits(1):
        thread.start()
        try:
            yield
        finally:
            is_done.set()
            thread.join()


@functools.cache
def _tune_memory() -> None:
    """New pages are slow, above all in a VM, so freed ones are kept, as in the kernels."""
    gc.freeze()  # the libraries' objects stay for good, so collections need not visit them
    gc.set_threshold(20_000)
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 64 * MB)
        ctypes.CDLL(None).mallopt(mmap_threshold, 16 * MB)


def _in_window(
    start: Callable[[Submission], Future[Result]], waiting: Iterator[Submission], width: int
) -> Graded:
    running: dict[Future[Result], Submission] = {}
    while running := running | {start(one): one for one in islice(waiting, width - len(running))}:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
