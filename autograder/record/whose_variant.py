"""Which variant is an owner's, and whether their notebook picked it.

The record knows who handed the work in. The id in a notebook is only compared with that.
"""

from collections.abc import Collection

from autograder.course.notebook import ID_VARIABLE
from autograder.course.picking import plain_id
from autograder.course.variants import LESSON, Variants, in_words, spellings
from autograder.record.book import AMONG, Book, listed
from autograder.record.facts import HandIn
from autograder.record.owner_facts import OwnerFacts
from autograder.record.owners import read_owners
from autograder.record.people import ANONYMOUS, NOT_PEOPLE, of_kind, people
from autograder.record.released import Record
from autograder.record.results import StoredResult, given_variant
from autograder.record.standing import Standing

TYPED_ALIASES = ("login", "email", "number")


def names_by_student(book: Book, only: Collection[str] | None = None) -> dict[str, list[str]]:
    """Return all that each student may type as their id."""
    names = {one.id: [one.id, one.email, one.number] for one in people(book, only).values()}
    query = f"SELECT student, value FROM clusterlab_alias WHERE kind {AMONG} AND student {AMONG}"
    for student, value in book.execute(query, [listed(TYPED_ALIASES), listed(names)]):
        names[student].append(value)
    return {
        student: list(dict.fromkeys(typed for name in own for typed in spellings(name)))
        for student, own in names.items()
    }


def students_by_id(book: Book) -> dict[str, str]:
    """Return whom each id means, once `plain_id` has been applied to it."""
    others = of_kind(book, *ANONYMOUS)
    students = (pair for pair in names_by_student(book).items() if pair[0] not in others)
    return {plain_id(name): student for student, names in students for name in names}


def own_variants(book: Book, variants: Variants, owner: OwnerFacts) -> set[int]:
    """Return the variants that the owner's ids pick. Those listed at release all pick one."""
    names = names_by_student(book, [one.person.id for one in owner.everyone])
    return variants.of_any([owner.id, *(name for own in names.values() for name in own)])


def has_own_variant(record: Record, owner: OwnerFacts, variant: int) -> bool:
    variants = record.assignment.variants
    if not variants or variant == variants.of(owner.id):
        return True
    return variant in own_variants(record.book, variants, owner)


def their_variant(record: Record, variants: Variants, standing: Standing) -> int:
    """Return the owner's variant. Where their ids pick several, it is the one that they used."""
    used = standing.result.variant
    if standing.marks and has_own_variant(record, standing.facts, used):
        return used
    return variants.of(standing.facts.id)


def warning_of_id(record: Record, owner: OwnerFacts, sender: str, typed: str) -> str:
    """Return what to tell a student whose notebook has the wrong id, or none."""
    if not (variants := record.assignment.variants):
        return ""
    mend = f'Set `{ID_VARIABLE} = "{sender}"` at the top, and run the notebook again.'
    if not typed:
        return f"Your notebook has no id, so it is judged on the numbers that yours gives. {mend}"
    is_settled = any(given_variant(owner, attempt) is not None for attempt in owner.attempts[-1:])
    if is_settled or has_own_variant(record, owner, variants.of(typed)):
        return ""
    return (
        f"The id in your notebook, `{typed}`, is not yours, so its numbers are not yours. {mend} "
        "Then redo what you worked out by hand, and hand in again. If you leave it as it is, the "
        "staff decide how to mark it."
    )


def why_not_theirs(record: Record, owner: OwnerFacts, attempt: HandIn, result: StoredResult) -> str:
    """Return what staff must decide before this work has a total, or nothing."""
    variants, name = record.assignment.variants, record.assignment.id
    if not (variants and result.typed_id) or given_variant(owner, attempt) is not None:
        return ""
    accept = f"To accept that, run `clusterlab variants {name} {owner.id} --use notebook`."
    if owner.is_anonymous:
        doubt = _doubt_while_blind(record, owner, result)
        return doubt and f"{doubt} It was graded on {in_words(result.variant)}. {accept}"
    if has_own_variant(record, owner, result.variant):
        return ""
    return (
        f"The id in the notebook, `{result.typed_id}`, is not theirs. It was graded on "
        f"{in_words(result.variant)}, and they have {in_words(variants.of(owner.id))}. {accept} "
        "`--use own` grades it on theirs."
    )


def _doubt_while_blind(record: Record, owner: OwnerFacts, result: StoredResult) -> str:
    """Whose work it is cannot be known yet. So its id must be a student's, and on no other work."""
    book, assignment_id = record.book, record.assignment.id
    if result.variant < LESSON:
        return "The notebook is one for practice."
    students, typed = students_by_id(book), plain_id(result.typed_id)
    if typed not in students and people(book).keys() - of_kind(book, *NOT_PEOPLE):
        return "The id in the notebook is not on the class list."
    rows = book.execute(
        """SELECT DISTINCT student, json_extract(summary, '$.typed_id') FROM clusterlab_result
        JOIN clusterlab_hand_in ON clusterlab_hand_in.assignment = clusterlab_result.assignment
        AND files = substr(key, 1, length(files))
        WHERE clusterlab_result.assignment = ? AND json_extract(summary, '$.variant') = ?""",
        [assignment_id, result.variant],
    )
    owners = read_owners(book, assignment_id)
    meant = students.get(typed, typed)
    for sender, other in rows:
        is_same = other and students.get(plain_id(other), plain_id(other)) == meant
        if sender and is_same and owners.owner_of(sender) != owner.id:
            return "The id in the notebook is in someone else's work too."
    return ""
