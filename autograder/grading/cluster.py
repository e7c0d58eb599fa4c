"""Grade on an existing Dask cluster. Its workers need clusterlab installed, and no shared disk."""

import atexit
import functools
import threading
from collections.abc import Generator, Iterator
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from autograder.course.assignment import Assignment
from autograder.course.fingerprint import installed_versions, library_digest
from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.run.launcher import Launcher
from autograder.run.sandbox import Sandbox
from autograder.run.selftest import prove_confinement

CONNECT_SECONDS = 15

_starting = threading.Lock()


def grade_on_cluster(
    address: str,
    assignment: Assignment,
    sandbox: Sandbox,
    submissions: Iterator[Submission],
    *,
    early: bool = False,
) -> Generator[tuple[Submission, Result], None, None]:
    try:
        import distributed
    except ImportError:
        raise UserError('--scheduler needs Dask: install clusterlab with "[dask]".') from None
    checks_of(assignment)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            raise UserError(f"The Dask scheduler at {address} has no workers.")
        # As a task and not scattered data, so that it is sent again if its worker dies.
        job = client.submit(_Job(assignment, sandbox, _versions()).itself, pure=False)
        running: dict[Any, Submission] = {}
        finished = distributed.as_completed(loop=client.loop)
        while True:
            room = max(2 * sum(client.nthreads().values()) - len(running), 0 if running else 1)
            for submission in islice(submissions, room):
                future = client.submit(
                    functools.partial(_grade, submission, early), job, pure=False
                )
                running[future] = submission
                finished.add(future)
            if not running:
                return
            future = next(finished)
            try:
                result = future.result()
            except UserError:
                raise
            except Exception as error:
                result = Result(problem=f"The cluster failed: {error!r}", grader_fault=True)
            yield running.pop(future), result


class _Job:
    """Not a dataclass or a tuple, which Dask would search through for tasks."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox, versions: list[str]) -> None:
        self.assignment, self.sandbox, self.versions = assignment, sandbox, versions

    def itself(self) -> "_Job":
        return self


@functools.cache
def _versions() -> list[str]:
    library = f"the check library {library_digest()[:12]}"
    return [library, f"clusterlab {version('clusterlab')}", *installed_versions()]


@functools.cache
def _launcher(sandbox: Sandbox) -> Launcher:
    threadpool_limits(1, "blas")
    launcher = Launcher(replace(sandbox, private=(*sandbox.private, str(Path.home()))))
    atexit.register(launcher.close)
    prove_confinement(launcher)
    return launcher


def _grade(submission: Submission, early: bool, job: _Job) -> Result:
    if missing := sorted(set(job.versions) - set(_versions())):
        raise UserError(f"Every Dask worker needs the versions used here: {', '.join(missing)}.")
    checks = checks_of(job.assignment)
    with _starting:
        launcher = _launcher(job.sandbox)
    with threadpool_limits(1, "openmp"):
        return grade_submission(
            job.assignment, checks, launcher, submission, early=early, skips_closing=True
        )
