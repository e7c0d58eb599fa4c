"""What a hand-in holds: its files' names, and how many of the questions have an answer."""

from dataclasses import dataclass

from autograder.course.assignment import Assignment
from autograder.course.notebook import ANSWERS
from autograder.model.submission import Submission
from autograder.rebuild.assemble import Rebuilt
from autograder.rebuild.choose import Ungradable, choose_notebooks
from autograder.rebuild.own_variant import typed_id

FAR_FEWER = 0.6  # of another attempt's answers


@dataclass(frozen=True)
class Receipt:
    names: tuple[str, ...]  # of the student's own files, with notebooks first
    answered: int
    asked: int
    typed_id: str

    def has_far_fewer_than(self, other: "Receipt") -> bool:
        return other.answered > 0 and self.answered <= FAR_FEWER * other.answered


def receipt_for(assignment: Assignment, files: dict[str, bytes]) -> Receipt:
    """Raises `Ungradable` for files that could not be graded."""
    notebooks = choose_notebooks(assignment, Submission("", files)).notebooks
    cells = [is_answered for one in notebooks for is_answered in _answered(one)]
    own = (name for name, content in files.items() if assignment.files.get(name) != content)
    names = sorted(own, key=lambda name: (not name.endswith(".ipynb"), name))
    return Receipt(tuple(names), sum(cells), len(cells), typed_id(notebooks))


def receipt_if_gradable(assignment: Assignment, files: dict[str, bytes]) -> Receipt | None:
    try:
        return receipt_for(assignment, files)
    except Ungradable:
        return None


def _answered(rebuilt: Rebuilt) -> list[bool]:
    """Say of each answer cell whether it, or an added cell under its heading, has their work."""
    added = {s.heading for s in rebuilt.steps if not s.cell and s.cell_type == "code" and s.source}
    answers = (step for step in rebuilt.steps if step.kind in ANSWERS)
    return [not s.untouched or (s.cell_type == "code" and s.heading in added) for s in answers]
