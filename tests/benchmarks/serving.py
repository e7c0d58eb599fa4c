"""Time `clusterlab serve` on `pca`: `make benchmark-serve DATA=casen_households.csv`."""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.grading import make_class
from tests.serving.site import serving, stage, upload
from tests.support import shell, write

ALONE, RUSH, WITHIN = 20, 120, 60


def timed_upload(link, notebook, pause):
    """Seconds until it is stored, and until its hints are there."""
    content, start = notebook.read_bytes(), time.perf_counter()
    assert upload(link, content, notebook.name).status_code == 303
    stored = time.perf_counter() - start
    while (now := stage(link)) in ("waiting", "running", "slow"):
        time.sleep(pause)
    assert now == "done"
    return stored, time.perf_counter() - start


@contextmanager
def served_class(root, name, size):
    """Yield each student's link and notebook, while a new server runs."""
    written, _ = make_class(root, root.with_name(f"class-{name}"), name, size)
    work = {path.parts[-3]: path for path in sorted(written.glob("submitted/*/*/*.ipynb"))}
    roster = write(root / "class.csv", "\n".join(["username", *work]))
    shell("clusterlab", "roster", roster, cwd=root)
    shell("clusterlab", "links", cwd=root)
    with serving(root) as server:
        yield [(server.link(root, student, name), path) for student, path in work.items()]


def one_at_a_time(jobs):
    first, *others = (timed_upload(*job, 0.05)[1] for job in jobs)
    print(
        f"  a hint: {first:.1f} s from a new server, then {statistics.median(others):.1f} s "
        f"(at most {max(others):.1f})"
    )


def main():
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        root = Path(scratch, "course")
        shell("clusterlab", "init", root)
        shell("clusterlab", "data", "add", Path(sys.argv[1]).resolve(), cwd=root)
        shell("clusterlab", "release", "pca", cwd=root)
        with served_class(root, "pca", ALONE + RUSH) as jobs, ThreadPoolExecutor(RUSH) as pool:
            one_at_a_time(jobs[:ALONE])
            start, running = time.perf_counter(), []
            for number, job in enumerate(jobs[ALONE:]):
                time.sleep(max(start + number * WITHIN / RUSH - time.perf_counter(), 0))
                running.append(pool.submit(timed_upload, *job, 2))
            stored, answered = zip(*(future.result() for future in running), strict=True)
            print(
                f"{RUSH} in {WITHIN} s: stored in {statistics.median(stored):.2f} s (at most "
                f"{max(stored):.2f}); answered in {statistics.median(answered):.0f} s (at most "
                f"{max(answered):.0f}); all done {time.perf_counter() - start:.0f} s after the first"
            )


if __name__ == "__main__":
    main()
