"""Dates and lengths of time as an LMS writes them, in any language."""

import functools
import re
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

LONGEST = 80  # characters
BASE = datetime(2000, 1, 1)


def read_local(text: str, zone: ZoneInfo) -> datetime | None:
    """A day and a time of day. A date in figures that could be either of two days is not read."""
    plain = re.sub(r"(?i)\b([ap])\.? ?m\b\.?", r"\1m", " ".join(text.split()))
    plain = re.sub(r"\bde\b|(?<=[^\W\d])\.", "", plain)
    figures = re.search(r"(?<!\d)(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}", plain)
    is_doubtful = figures and figures[1] != figures[2] and max(map(int, figures.groups())) <= 12
    if len(text) > LONGEST or is_doubtful or not re.search(r"\d:\d\d", plain):
        return None
    found = _parse(plain, "absolute-time")
    return found and found.replace(tzinfo=found.tzinfo or zone)


def read_duration(text: str) -> timedelta | None:
    """Such as "3 days 1 hour late". Only the numbers and the word after each are read."""
    parts = " ".join(re.findall(r"\d{1,4} ?[^\W\d]+", text[:LONGEST]))
    found = _parse(parts, "relative-time") if parts else None
    return abs(BASE - found) if found else None


@functools.lru_cache(maxsize=4096)
def _parse(text: str, parser: str) -> datetime | None:
    import dateparser  # slow to import

    settings: Any = {"PARSERS": [parser], "STRICT_PARSING": True, "RELATIVE_BASE": BASE}
    found: datetime | None = dateparser.parse(text, settings=settings)
    return found
