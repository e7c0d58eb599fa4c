"""Judge practice so that it can tell nothing of a graded variant.

An answer is judged only if it differs between variants, and only on the practice numbers. Nothing
is followed through, or a student could have any answer confirmed by making it follow from a "slip".
"""

from autograder.checks.asked import Asked, Marks
from autograder.checks.failures import Blocked
from autograder.checks.student import Student


def practise(answer: Asked, student: Student) -> Marks:
    earlier = [value for value in answer.ancestors() if isinstance(value, Asked) and value.check]
    # A right answer would confirm the guess that it was worked out from.
    confirms_a_guess = any(not _varies(one, student) and one.waits(student) for one in earlier)
    if confirms_a_guess or not _varies(answer, student):
        return answer.acknowledge(student)
    marks = answer.judge(student)
    if not any(wrong for _, wrong in marks):
        return marks
    student.memory.snapshots.pop(answer, None)
    mistaken = [one for one in earlier if one in student.memory.mistaken]
    if mistaken and not any(wrong and wrong.mistake for _, wrong in marks):
        message = f"`{answer.name}` is not right yet. Mend `{mistaken[0].name}` first."
        return [(1, Blocked(message))] if answer.name else marks
    student.memory.mistaken.add(answer)
    return marks


def _varies(answer: Asked, student: Student) -> bool:
    return (answer.check, answer.name) in (student.practised or ())
