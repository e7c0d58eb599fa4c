"""How much one student may send. These limits guard the disk, and no honest student meets them."""

import time
from collections import defaultdict

from autograder.model.limits import MB

UPLOADS_A_MINUTE = 10
MB_A_DAY = 200
ALWAYS_MB = 2  # a notebook this small can be handed in whatever came before
MINUTE, DAY = 60, 24 * 60 * 60


class Allowance:
    def __init__(self) -> None:
        self._sent: dict[str, list[tuple[float, int]]] = defaultdict(list)

    def refusal(self, student: str, size: int) -> str:
        """Why this upload cannot be taken. If it can, it is counted."""
        now = time.monotonic()
        sent = self._sent[student] = [one for one in self._sent[student] if now - one[0] < DAY]
        if sum(now - when < MINUTE for when, _ in sent) >= UPLOADS_A_MINUTE:
            return (
                f"The limit is {UPLOADS_A_MINUTE} uploads a minute. Wait a minute, and try again."
            )
        if size > ALWAYS_MB * MB and size + sum(each for _, each in sent) > MB_A_DAY * MB:
            return (
                f"You have sent {MB_A_DAY} MB within a day, so a file must now be under "
                f"{ALWAYS_MB} MB. Clear the notebook's outputs, save it, and try again."
            )
        sent.append((now, size))
        return ""
