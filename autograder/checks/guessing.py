"""Which answers a student could find by trying, if each try were told right or wrong.

Before the deadline these are not judged at all, so nothing that the grader says or does rests on
them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

FEW_NUMBERS = 3
FEW_WHOLE_NUMBERS = 12  # such as the clusters of six points, or some small counts
# In a row this short, "value 3 is wrong" would let each value be searched for alone.
SHORT_ROW = 30


def count_in(value: Any) -> int:
    if isinstance(value, Mapping | list | tuple):
        return sum(map(count_in, value.values() if isinstance(value, Mapping) else value))
    return int(value.size) if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) else 1


def can_be_guessed(right: Any) -> bool:
    if callable(right) or (count := count_in(right)) > FEW_WHOLE_NUMBERS:
        return False
    if count <= FEW_NUMBERS or isinstance(right, Mapping | list | tuple):
        return True
    numbers = np.asarray(right)
    return numbers.dtype.kind != "f" or bool((numbers == numbers.round()).all())
