"""What the kinds of plot share."""

from typing import Unpack

from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Marks, Options
from autograder.checks.failures import Wrong
from autograder.checks.forms import Form
from autograder.checks.graph import Formula, Inputs, Mistakes
from autograder.checks.student import Student
from autograder.checks.trial import Trial


class Drawing(Asked):
    """The base of the kinds that are judged from the question's figures."""

    verb = "draws"
    drawn_with: tuple[str, ...] = ()  # the routines that are given its values

    def __init__(
        self,
        compute: Formula,
        of: Inputs,
        form: Form,
        usual: Mistakes,
        shows: str,
        **options: Unpack[Options],
    ) -> None:
        super().__init__("", compute, of, form, usual, shows, **options)
        self.message = f"The plot does not show {self.holds}."

    def fetch(self, student: Student) -> Answer:
        return Answer("The plot", student.plots())

    def scored(self, wrong: Wrong) -> Wrong:
        wrong.about = wrong.about or self.drawn_with
        return super().scored(wrong)

    def assess(self, trial: Trial) -> Marks:
        return [(1, trial.fault(self.form, self.message))]
