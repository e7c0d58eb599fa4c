"""How an id picks a variant, and a variant its rows.

A released notebook carries a copy of this code, so that it picks what the grader picks. What these
functions return must therefore never change.
"""

import hashlib
import random
import re


def plain_id(typed: object) -> str:
    return "".join(str(typed).split()).casefold().lstrip("0")


def id_digest(salt: str, typed: object) -> str:
    return hashlib.sha256((salt + plain_id(typed)).encode()).hexdigest()


def listed_variant(digest: str, listed: dict[str, int]) -> int:
    return listed.get(digest[: len(next(iter(listed), ""))], 0)


def variant_of(digest: str, listed: dict[str, int], count: int) -> int:
    return listed_variant(digest, listed) or 1 + int(digest, 16) % count


def rows_of(table: bytes) -> list[bytes]:
    # A line break between quotes does not end a row.
    return re.findall(rb'(?:[^"\r\n]+|"[^"]*"|")+', table)


def sample_of(table: bytes, size: int, seed: int) -> bytes:
    header, *rows = rows_of(table)
    chance = random.Random(seed)
    chosen = sorted(range(len(rows)), key=lambda _: chance.random())[:size]
    return b"\n".join([header, *(rows[at] for at in sorted(chosen)), b""])
