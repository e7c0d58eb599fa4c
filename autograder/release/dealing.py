"""Deal the class to the variants, in a list that a notebook can carry without naming anyone."""

import math
import random
from dataclasses import replace

from autograder.course.picking import id_digest, variant_of
from autograder.course.variants import Variants
from autograder.model.digest import digest_of
from autograder.record.book import Book
from autograder.record.owners import read_owners
from autograder.record.people import NOT_PEOPLE, of_kind
from autograder.record.whose_variant import names_by_student

# A digest is so short that about one wrong id in this many is on the list too. So the list cannot
# be searched for the ids that are on it, and still catches nearly every typing error.
WRONG_IDS_TO_ONE = 50


def dealt(
    book: Book, assignment_id: str, seed: str, variants: Variants, kept: Variants | None
) -> Variants:
    """Return the variants with their list. Every id keeps the variant that it had."""
    salt = digest_of({assignment_id: seed.encode()})[:8]
    if kept and kept.count == variants.count and kept.listed:
        return replace(variants, salt=kept.salt, listed=kept.listed)
    salt = kept.salt if kept else salt
    owners = [[id_digest(salt, name) for name in own] for own in _names(book, assignment_id)]
    digits = math.ceil(math.log(WRONG_IDS_TO_ONE * (1 + sum(map(len, owners))), 16))
    if kept and kept.count == variants.count:
        return replace(variants, salt=salt, listed=_as_they_were(owners, variants.count, digits))
    random.Random(seed + assignment_id).shuffle(owners)
    listed: dict[str, int] = {}
    for turn, digests in enumerate(owners):
        keys = [digest[:digits] for digest in digests]
        variant = next((listed[key] for key in keys if key in listed), 1 + turn % variants.count)
        listed = dict.fromkeys(keys, variant) | listed
    return replace(variants, salt=salt, listed=dict(sorted(listed.items())))


def _as_they_were(owners: list[list[str]], count: int, digits: int) -> dict[str, int]:
    """List a class that has had the notebook without a list. Two ids never share an entry."""
    digests = {digest for own in owners for digest in own}
    while len({digest[:digits] for digest in digests}) < len(digests):
        digits += 1
    return {digest[:digits]: variant_of(digest, {}, count) for digest in sorted(digests)}


def _names(book: Book, assignment_id: str) -> list[list[str]]:
    """Return all the ids of each group, and of each student who works alone."""
    owners, others = read_owners(book, assignment_id), of_kind(book, *NOT_PEOPLE)
    by_owner: dict[str, list[str]] = {}
    for student, names in sorted(names_by_student(book).items()):
        if student not in others:
            owner = owners.owner_of(student)
            by_owner.setdefault(owner, [owner]).extend(names)
    return [list(dict.fromkeys(names)) for names in by_owner.values()]
