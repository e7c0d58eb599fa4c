"""A real Dask scheduler and two worker processes, on loopback."""

import contextlib
import subprocess
import threading
import time

import distributed

from tests.record.test_durability import recorded
from tests.support import ENV, SUMMED, exported, submit, write


def test_a_worker_is_killed_midway_and_every_score_is_still_right(course, cli, tmp_path):
    canary = write(tmp_path / "canary", "35.5")
    slow = {"offsets-answer": "import time; time.sleep(0.5)\noffsets = points.x - centre"}
    for number in range(10):
        submit(course, f"s{number}", slow | (SUMMED if number % 2 else {}))
    submit(course, "s9", {"centre-answer": f"centre = float(open('{canary}').read())"})
    with contextlib.ExitStack() as stack:
        cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
        address = stack.enter_context(cluster).scheduler_address
        assert "has no workers" in cli("grade", "mini", "--scheduler", address, ok=False)
        flags = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = []
        for _ in range(2):  # started elsewhere: they are never told where the course is
            worker = subprocess.Popen(
                ["dask", "worker", address, *flags],
                env=ENV,
                cwd=tmp_path,
                stderr=subprocess.DEVNULL,
            )
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        cluster.wait_for_workers(2, timeout=90)
        done_at_kill, over = [], threading.Event()

        def kill_one():
            while len(recorded()) < 2 and not over.is_set():
                time.sleep(0.02)
            workers[0].kill()
            done_at_kill.append(len(recorded()))

        killer = threading.Thread(target=kill_one)
        killer.start()
        stack.callback(killer.join)
        stack.callback(over.set)
        assert "Graded 10 submissions, on the cluster" in cli(
            "grade", "mini", "--scheduler", address
        )
    assert done_at_kill[0] < 10
    assert [row["automatic"] for row in exported(cli).values()] == [*"646464646", "4"]
