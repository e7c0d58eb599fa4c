"""What a module in a course's `data/` folder declares, as its `DATASET`."""

import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

# Some cell in each row of a stand-in starts with this, so the file itself says what it is.
SYNTHETIC_PREFIX = "SYNTHETIC-"


@dataclass(frozen=True)
class Dataset:
    filename: str  # an assignment whose notebook mentions this name gets the file
    title: str
    credit: str
    url: str
    id_column: str
    rows: int  # of the published file
    totals: Mapping[str, float]  # the numeric columns that are needed, with their published sums
    stand_in: Callable[..., pd.DataFrame]  # seeded and synthetic
    # The text columns that are needed, with the published count of each of their values.
    categories: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    other_columns: tuple[str, ...] = ()  # that are needed, and are not compared
    # The file whose ids this one must cover. `stand_in` is then given that table.
    belongs_to: str = ""
    from_zip: Callable[[zipfile.ZipFile], pd.DataFrame] | None = None  # if it is published as one
