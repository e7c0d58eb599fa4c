"""Deal the class to the variants, in a list that a notebook can carry without naming anyone."""

import math
import random
from dataclasses import replace

from autograder.course.picking import id_digest, variant_of
from autograder.course.variants import Variants
from autograder.model.digest import digest_of
from autograder.record.book import Book
from autograder.record.facts import HandIn, latest_id
from autograder.record.owners import read_owners
from autograder.record.people import NOT_PEOPLE, of_kind
from autograder.record.whose_variant import names_by_student

# A digest is so short that about one wrong id in this many is on the list too. So the list cannot
# be searched for the ids that are on it, and still catches nearly every typing error.
WRONG_IDS_TO_ONE = 50
SALTS = 20


def dealt(
    book: Book, assignment_id: str, seed: str, variants: Variants, kept: Variants | None
) -> Variants:
    """Return the variants with their list. Every id keeps the variant that it had."""
    names = _names(book, assignment_id)
    digits = math.ceil(math.log(WRONG_IDS_TO_ONE * (1 + sum(map(len, names))), 16))
    if kept and kept.count == variants.count:
        # Once work is in, a longer list would tell everyone that their notebook has changed.
        if latest_id(book, assignment_id, HandIn):
            return replace(variants, salt=kept.salt, listed=kept.listed)
        digests = {id_digest(kept.salt, name) for own in names for name in own}
        return replace(variants, salt=kept.salt, listed=_as_they_were(digests, kept, digits))
    random.Random(seed + assignment_id).shuffle(names)
    salts = (digest_of({assignment_id: f"{seed}/{turn}".encode()})[:8] for turn in range(SALTS))
    # Two ids with one short digest must share a variant, so the salt with the fewest such is taken.
    keys = {salt: [[id_digest(salt, n)[:digits] for n in own] for own in names] for salt in salts}
    salt = max(keys, key=lambda salt: len({key for own in keys[salt] for key in own}))
    listed: dict[str, int] = {}
    holders = dict.fromkeys(range(1, variants.count + 1), 0)
    for own in keys[salt]:
        least_held = min(holders, key=holders.__getitem__)
        variant = next((listed[key] for key in own if key in listed), least_held)
        holders[variant] += 1
        listed = dict.fromkeys(own, variant) | listed
    return replace(variants, salt=salt, listed=dict(sorted(listed.items())))


def _as_they_were(digests: set[str], kept: Variants, digits: int) -> dict[str, int]:
    """Add the ids that are not listed yet, each with the variant that it picks already."""
    digits = len(next(iter(kept.listed), "")) or digits
    picked: dict[str, set[int]] = {}
    for digest in digests:
        variant = variant_of(digest, kept.listed, kept.count)
        picked.setdefault(digest[:digits], set()).add(variant)
    added = {key: min(own) for key, own in picked.items() if len(own) == 1}
    return dict(sorted((kept.listed | added).items()))


def _names(book: Book, assignment_id: str) -> list[list[str]]:
    """Return all the ids of each group, and of each student who works alone."""
    owners, others = read_owners(book, assignment_id), of_kind(book, *NOT_PEOPLE)
    by_owner: dict[str, list[str]] = {}
    for student, names in sorted(names_by_student(book).items()):
        if student not in others:
            owner = owners.owner_of(student)
            by_owner.setdefault(owner, [owner]).extend(names)
    return [list(dict.fromkeys(names)) for names in by_owner.values()]
