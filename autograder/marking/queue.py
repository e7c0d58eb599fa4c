"""The order of marking: question by question, with like answers together."""

from collections.abc import Container
from dataclasses import dataclass, field

from autograder.course.assignment import Question
from autograder.course.notebook import Kind
from autograder.marking.likeness import Answers, arranged
from autograder.record.places import Place, find_place, has_waiting, places_of
from autograder.record.released import Record
from autograder.record.results import read_results, result_digests


@dataclass(frozen=True)
class Queue:
    """Remembers one assignment's written answers, since unpacking a class's results is slow."""

    seen: dict[str, str] = field(default_factory=dict)  # each result's digest, by its key
    texts: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)  # by digest
    arrangements: dict[str, Answers] = field(default_factory=dict)  # by question

    def places(self, record: Record, question: Question, also: str = "") -> list[Place]:
        """Return a question's places in their order. Of the skipped ones, only `also` is there."""
        found = places_of(record, question, also)
        positions = self.answers(record, question, found).positions
        return sorted(found, key=lambda place: positions.get(place.answer, -1))

    def answers(self, record: Record, question: Question, places: list[Place]) -> Answers:
        """Return the answers at these places, arranged. Code is left in the order that it has."""
        if question.cell.kind is not Kind.WRITTEN:
            return arranged({})
        known = self.arrangements.get(question.column)
        wanted = {place.answer for place in places if not place.is_skipped}
        if known is None or not wanted <= known.texts.keys():
            self._read_new_results(record)
            texts = self.texts.get((question.notebook, question.cell.id), {})
            known = arranged({digest: texts.get(digest, "") for digest in wanted})
            self.arrangements[question.column] = known
        return known

    def _read_new_results(self, record: Record) -> None:
        book, assignment = record.book, record.assignment
        digests = result_digests(book, assignment.id)
        new = [key for key, digest in digests.items() if self.seen.get(key) != digest]
        written = [
            asked.key for asked in record.questions if asked.question.cell.kind is Kind.WRITTEN
        ]
        for result in read_results(book, assignment.id, new).final.values():
            for (notebook, cell), answer in result.answers(written).items():
                digest = result.scores[notebook][cell][3]
                self.texts.setdefault((notebook, cell), {})[digest] = answer
        self.seen.update(digests)

    def next_waiting(self, record: Record, after: str, taken: Container[str]) -> str:
        """Return the next place that waits and is not taken. One passed over comes back last."""
        questions, found = list(record.assignment.questions), find_place(record, after)
        start = questions.index(found[1]) if found else 0
        # The marker's own question comes first from their place on, and last from its start.
        for turn, question in enumerate([*questions[start:], *questions[: start + 1]]):
            places = self.places(record, question, after) if has_waiting(record, question) else []
            if found and turn == 0 and found[0] in places:
                places = places[places.index(found[0]) + 1 :]
            for place in places:
                if place.is_waiting and place.grade_id not in taken:
                    return place.grade_id
        return ""
