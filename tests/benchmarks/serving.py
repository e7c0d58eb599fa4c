"""Time `clusterlab serve`: `make benchmark-serve DATA=casen_households.csv`."""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.grading import make_class
from tests.serving.site import serving, stage, upload
from tests.support import shell, write

ALONE, WITHIN = 20, 60


def timed_upload(link, notebook, pause):
    """Seconds until it is stored, and until its hints are there."""
    content, start = notebook.read_bytes(), time.perf_counter()
    assert upload(link, content, notebook.name).status_code == 303
    stored = time.perf_counter() - start
    while (now := stage(link)) in ("waiting", "running", "slow"):
        time.sleep(pause)
    assert now == "done"
    return stored, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="the real data files")
    parser.add_argument("--assignment", default="pca")
    parser.add_argument("--variants", type=int, default=0)
    parser.add_argument("--rush", type=int, default=120, help="0 leaves it out")
    options = parser.parse_args()
    name, rush = options.assignment, options.rush
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        root = Path(scratch, "course")
        shell("clusterlab", "init", root)
        for path in options.data:
            shell("clusterlab", "data", "add", path.resolve(), cwd=root)
        shell("clusterlab", "release", name, "--variants", options.variants, cwd=root)
        written, _ = make_class(root, Path(scratch, "class"), name, ALONE + rush)
        work = {path.parts[-3]: path for path in sorted(written.glob("submitted/*/*/*.ipynb"))}
        shell(
            "clusterlab",
            "roster",
            write(root / "class.csv", "\n".join(["username", *work])),
            cwd=root,
        )
        shell("clusterlab", "links", cwd=root)
        with serving(root) as server, ThreadPoolExecutor(rush + 1) as pool:
            jobs = [(server.link(root, student, name), path) for student, path in work.items()]
            alone = [timed_upload(*job, 0.05)[1] for job in jobs[:ALONE]]
            print(
                f"{name}, one at a time: {alone[0]:.1f} s from a new server, then "
                f"{statistics.median(alone[1:]):.1f} s (at most {max(alone[1:]):.1f})"
            )
            if not rush:
                return
            start, running = time.perf_counter(), []
            for number, job in enumerate(jobs[ALONE:]):
                time.sleep(max(start + number * WITHIN / rush - time.perf_counter(), 0))
                running.append(pool.submit(timed_upload, *job, 2))
            stored, answered = zip(*(future.result() for future in running), strict=True)
            print(
                f"{rush} in {WITHIN} s: stored in {statistics.median(stored):.2f} s (at most "
                f"{max(stored):.2f}); answered in {statistics.median(answered):.0f} s (at most "
                f"{max(answered):.0f}); all done {time.perf_counter() - start:.0f} s after the first"
            )


if __name__ == "__main__":
    main()
