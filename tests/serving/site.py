"""A real `clusterlab serve`, and a student's requests to it."""

import csv
import re
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import requests

from tests.support import ENV, as_bytes


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    log: object

    def link(self, root, student, assignment="mini"):
        with (root / "links.csv").open(encoding="utf-8-sig") as file:
            [link] = (row["link"] for row in csv.DictReader(file) if row["student"] == student)
        return f"{self.url}/{link.split('/')[-2]}/{assignment}/"


@contextmanager
def serving(root, *options, command=("clusterlab",)):
    log = root.parent / "server.log"
    with (
        log.open("a") as errors,
        subprocess.Popen(
            [*command, "serve", "--port", "0", *options],
            cwd=root,
            env=ENV,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            first = process.stdout.readline()
            assert "http://127.0.0.1:" in first, log.read_text()
            yield Server(process, first.split()[-1], log)
        finally:
            process.terminate()


def upload(link, work, name="mini.ipynb"):
    return requests.post(link, files={"notebook": (name, as_bytes(work))}, allow_redirects=False)


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return found


def stage(link):
    return requests.get(link + "progress").text


def checked(link):
    """The page's words, once its latest attempt has had its check."""
    until(lambda: stage(link) not in ("waiting", "running", "slow"))
    return words(requests.get(link).text)


def words(page):
    main = page.partition("<main>")[2].partition("</main>")[0]
    return " ".join(re.sub(r"<[^>]*>", " ", main).split())
