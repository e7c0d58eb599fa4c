"""Automatic results. Each belongs to the files that were graded, whoever handed them in."""

import hashlib
import json
import zlib
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.variants import LESSON
from autograder.formats.files import replacing_folder, write_file
from autograder.model.results import WAIVED, Finding, Graded, Outcome, Result, Verdict
from autograder.record.book import AMONG, Book, insert, listed
from autograder.record.facts import HandIn
from autograder.record.owner_facts import OwnerFacts

# A question's outcome, its credit, the share that waits for the deadline, and its answer's digest.
Score = tuple[str, float, float, str]


@dataclass(frozen=True)
class StoredResult:
    """What a standing needs of a result. Its verdicts and answers are unpacked on demand."""

    key: str = ""
    digest: str = ""  # of all that it says
    checks: str = ""  # the assignment's digest then
    is_from_upgrade: bool = False  # an earlier format's, which stands until the next grading
    packed: bytes = b""
    problem: str = ""
    grader_fault: bool = False
    repairs: list[str] = field(default_factory=list)
    stops: list[str] = field(default_factory=list)
    editions: dict[str, str] = field(default_factory=dict)
    variant: int = LESSON
    typed_id: str = ""
    waived: list[list[str]] = field(default_factory=list)  # the questions that were not judged
    scores: dict[str, dict[str, Score]] = field(default_factory=dict)  # by notebook and cell

    def is_current(self, assignment: Assignment) -> bool:
        if self.checks != assignment.digest:
            return False
        return all((notebook, cell) in assignment.waived for notebook, cell in self.waived)

    @cached_property
    def graded(self) -> dict[tuple[str, str], Graded]:
        found = map(read_graded, json.loads(zlib.decompress(self.packed)))
        return {(one.notebook, one.cell_id): one for one in found}

    def answers(self, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """Return just the text of these answers, which is much quicker than `graded`."""
        found = json.loads(zlib.decompress(self.packed))
        texts = {(one["notebook"], one["cell_id"]): one["answer"] for one in found}
        return {key: texts[key] for key in keys if key in texts}


@dataclass(frozen=True)
class Results:
    """An assignment's results, each under its key."""

    final: dict[str, StoredResult]
    early: dict[str, StoredResult]  # these leave unjudged what could be guessed


def chosen_files(owner: OwnerFacts, attempt: HandIn) -> tuple[str, ...]:
    """Return the files that staff said to grade, if they did."""
    choices = [choice.chosen for choice in owner.choices if choice.files == attempt.files]
    return tuple(json.loads(choices[-1])) if choices else ()


def given_variant(owner: OwnerFacts, attempt: HandIn) -> int | None:
    """Return the variant that staff said to grade this work on, if they did."""
    choices = [choice.variant for choice in owner.variant_choices if choice.work == attempt.work]
    return choices[-1] if choices else None


def senders_variant(assignment: Assignment, attempt: HandIn) -> int:
    """Return the variant for a notebook without an id. No later change of group moves it."""
    return assignment.variant_of(attempt.student or "")


def key_of(assignment: Assignment, owner: OwnerFacts, attempt: HandIn) -> str:
    """Return what the attempt's result is stored under."""
    key = result_key(attempt.files, chosen_files(owner, attempt))
    if not assignment.variants:
        return key
    return f"{key}/{senders_variant(assignment, attempt)}/{given_variant(owner, attempt)}"


def result_key(files: str, chosen: tuple[str, ...]) -> str:
    return hashlib.sha256(json.dumps([files, chosen]).encode()).hexdigest() if chosen else files


def answer_digest(answer: str) -> str:
    return hashlib.sha256(" ".join(answer.split()).encode()).hexdigest()[:20]


def notebooks_folder(course: Course, assignment_id: str, key: str) -> Path:
    """Return where a result's notebooks are, as they ran."""
    files, *variants = key.split("/")
    return course.state / "results" / assignment_id / "-".join([files[:32], *variants])


def store_result(
    course: Course,
    book: Book,
    assignment_id: str,
    key: str,
    result: Result,
    checks: str,
    *,
    is_early: bool = False,
    is_from_upgrade: bool = False,
) -> None:
    """Keep a result in place of the last one for these files. Its row is written last."""
    notebooks = {name: json.dumps(content).encode() for name, content in result.notebooks.items()}
    if not is_early:
        with replacing_folder(notebooks_folder(course, assignment_id, key)) as folder:
            for name, content in notebooks.items():
                write_file(folder / f"{name}.ipynb", content)
    summary = json.dumps(_summary(result), separators=(",", ":"))
    details = json.dumps([asdict(one) for one in result.graded]).encode()
    digest = hashlib.sha256(b"".join([summary.encode(), details, *notebooks.values()]))
    row = {
        "assignment": assignment_id,
        "key": key,
        "is_early": is_early,
        "digest": digest.hexdigest()[:20],
        "checks": checks,
        "is_from_upgrade": is_from_upgrade,
        "summary": summary,
        "details": zlib.compress(details),
    }
    insert(book, "clusterlab_result", row, "REPLACE")


def _summary(result: Result) -> dict[str, object]:
    scores: dict[str, dict[str, Score]] = {}
    for one in result.graded:
        verdict = one.verdict
        score = verdict.outcome, verdict.credit, verdict.waiting, answer_digest(one.answer)
        scores.setdefault(one.notebook, {})[one.cell_id] = score
    return {
        "problem": result.problem,
        "grader_fault": result.grader_fault,
        "repairs": result.repairs,
        "stops": result.stops,
        "editions": result.editions,
        "variant": result.variant,
        "typed_id": result.typed_id,
        "waived": [(one.notebook, one.cell_id) for one in result.graded if one.verdict == WAIVED],
        "scores": scores,
    }


def read_results(book: Book, assignment_id: str, keys: Collection[str]) -> Results:
    rows = book.execute(
        f"""SELECT is_early, summary, key, digest, checks, is_from_upgrade, details
        FROM clusterlab_result WHERE assignment = ? AND key {AMONG}""",
        [assignment_id, listed(keys)],
    )
    found = Results({}, {})
    for is_early, summary, *columns in rows:
        result = StoredResult(*columns, **json.loads(summary))
        (found.early if is_early else found.final)[result.key] = result
    return found


def result_digests(book: Book, assignment_id: str) -> dict[str, str]:
    """Return the digest of each final result, by its key."""
    query = "SELECT key, digest FROM clusterlab_result WHERE assignment = ? AND NOT is_early"
    return dict(book.execute(query, [assignment_id]))


def read_graded(fields: dict[str, Any]) -> Graded:
    """Return one graded cell from what `dataclasses.asdict` gave."""
    verdict = Verdict(**fields["verdict"])
    findings = tuple(Finding(**finding) for finding in fields["verdict"]["findings"])
    verdict = replace(verdict, outcome=Outcome(verdict.outcome), findings=findings)
    return Graded(fields["notebook"], fields["cell_id"], verdict, fields["answer"])
