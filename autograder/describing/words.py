"""Figures, lists and names as a teacher would write them."""

import math
import re
from collections.abc import Iterable

SMALL_NUMBERS = "no one two three four five six seven eight nine ten".split()  # noqa: SIM905
LARGE_NUMBERS = {1e12: "trillion", 1e9: "billion", 1e6: "million"}
PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women"}
PLURALS |= {"mouse": "mice"} | {word: word for word in ("species", "series", "fish", "aircraft")}


def figure(value: float, digits: int = 3) -> str:
    """Return it to a few significant digits, with no exponent."""
    if not value:
        return "0"
    places = digits - 1 - math.floor(math.log10(abs(value)))
    value = round(value, places)
    for size, word in LARGE_NUMBERS.items():
        if abs(value) >= size:
            return f"{figure(value / size, digits)} {word}"
    return f"{value:,.{max(places, 0)}f}".replace("-", "−")


def apart(first: float, second: float) -> tuple[str, str]:
    """Return both figures, with as many digits as it takes to show how they differ."""
    size, gap = max(abs(first), abs(second)), abs(first - second)
    digits = min(max(3, math.ceil(math.log10(size / gap)) + 1), 9) if gap else 3
    first, second = (value if abs(value) > 1e-6 * size else 0 for value in (first, second))
    return figure(first, digits), figure(second, digits)


def decimal(value: float, places: int = 2) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def number(count: int) -> str:
    return SMALL_NUMBERS[count] if count < len(SMALL_NUMBERS) else f"{count:,}"


def joined(parts: Iterable[str], word: str = "and") -> str:
    *others, last = parts
    return f"{', '.join(others)} {word} {last}" if others else last


def code(name: object) -> str:
    return f"`{name}`"


def as_prose(value: object) -> str:
    """Return a name from the table so that Markdown shows it as it is."""
    return (
        str(value) if re.fullmatch(r"(?:[^\W_]|[ ,'’()-]|(?<!www)\.)+", str(value)) else code(value)
    )


def plural(noun: str) -> str:
    start, space, last = noun.rpartition(" ")
    if last in PLURALS:
        return start + space + PLURALS[last]
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search(r"(s|x|z|ch|sh)$", noun) else "s")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
