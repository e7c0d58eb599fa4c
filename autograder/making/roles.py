"""What each column of an instructor's table is, and why."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from autograder.making.cells import no_answers, numbers_in, present

MOST_GROUPS = 20
FEW_VALUES = 7  # whole numbers in a row, which could be codes
MOST_MISSING, PATCHY = 0.3, 0.1  # a patchy quantity stays only if the table needs it
ENOUGH = 5  # quantities
LONGEST_NAME = 45  # characters, in the median

ID_WORDS = "id index key unnamed rownames rowname no nr obs zip zipcode postcode fips isbn census"
CODE_WORDS = """code region channel type class group category zone district cluster label target
    outcome sex gender status species origin race site state county country kind variety cultivar
    treatment season sector industry occupation brand team comuna sexo zona tipo"""
COUNT_WORDS = """n num number count total size children kids rooms bedrooms bathrooms beds baths
    stories floors members persons visits rating score age years months days hours cyl gears"""
PLACE_WORDS = "lat latitude lon long lng longitude latitud longitud"
PRIVATE_WORDS = "email mail phone address password ssn rut"
# The values that a column with this word in its name has, if it says when.
TIMES = {
    "year yr año ano anio": (0, 2100),
    "month mo mes": (0, 12),
    "day dia día weekday": (0, 366),
    "week quarter qtr hour wave period": (0, 60),
    "date fecha timestamp datetime time": (19_000_000, np.inf),
}
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(?i)(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|\d{{4}}[-/ ]?(q[1-4]|m?[01]\d)|q[1-4][- ]\d{{4}}"
    rf"|(\d\d?[- ])?{MONTH}[-, ]*(\d\d?,? )?\d{{2,4}}|\d\d?:\d\d(:\d\d)?)([ T].*)?"
)


class Role(StrEnum):
    NAME = "name"
    QUANTITY = "quantity"
    CATEGORY = "category"
    CODE = "code"
    TIME = "time"
    NONE = "none"


@dataclass(frozen=True)
class Cast:
    """One column's role."""

    role: Role
    reason: str
    may_be_quantity: bool = False  # its values do not settle it


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def roles_of(cells: pd.DataFrame, given: Mapping[str, Cast]) -> dict[str, Cast]:
    numbers = {name: numbers_in(cells[name]) for name in cells}
    # Several columns on one short scale are ratings, as in a questionnaire.
    scales = Counter(values.max() for values in numbers.values() if values is not None)
    found = {
        name: given.get(name) or _role_of(cells[name], numbers[name], scales) for name in numbers
    }
    names = having(found, Role.NAME)
    names.sort(
        key=lambda n: (n not in given, "name" not in words_in(n), cells[n].str.isdigit().sum())
    )
    found |= {name: Cast(Role.NONE, f"`{names[0]}` already names the rows") for name in names[1:]}
    quantities = pd.DataFrame(
        {name: numbers[name] for name in having(found, Role.QUANTITY)},
        cells.index,
        dtype=float,
    )
    groups = having(found, Role.CATEGORY, Role.CODE)
    patchy = _patchy(quantities)
    quantities = quantities.drop(columns=list(patchy.keys() - given))
    needless = patchy | _repeats(quantities) | _bands(cells[groups], quantities)
    return found | {name: cast for name, cast in needless.items() if name not in given}


def _patchy(table: pd.DataFrame) -> dict[str, Cast]:
    """Return the quantities whose gaps would cost many rows, while enough others remain."""
    missing = table.isna().mean().sort_values(ascending=False, kind="stable")
    worst = missing[missing > PATCHY].iloc[: max(len(missing) - ENOUGH, 0)]
    return {name: Cast(Role.NONE, f"{share:.0%} of it is missing") for name, share in worst.items()}


def _role_of(cells: pd.Series, values: pd.Series | None, scales: Counter[float]) -> Cast:
    texts, words = present(cells), words_in(str(cells.name))
    if values is None:
        texts = cells[cells.index.isin(texts.index) | (cells.str.casefold() == "none")]
    else:
        values = values[~no_answers(values)].dropna()
    if (texts if values is None else values).nunique() < 2:
        return Cast(Role.NONE, "it has one value, or none")
    if (missing := 1 - len(texts if values is None else values) / len(cells)) > MOST_MISSING:
        return Cast(Role.NONE, f"{missing:.0%} of it is missing")
    is_long_number = values is not None and values.median() > 1e6
    if _has(words, PRIVATE_WORDS) and (values is None or is_long_number):
        return Cast(Role.NONE, "it may be private")
    return _of_text(texts, words) if values is None else _of_numbers(values, words, scales)


def _has(words: list[str], known: str) -> bool:
    return not set(words).isdisjoint(known.split())


def _of_text(texts: pd.Series, words: list[str]) -> Cast:
    kinds = texts.nunique()
    if texts.str.fullmatch(DATE).mean() > 0.9:
        return Cast(Role.TIME, "it holds dates or times")
    if kinds <= MOST_GROUPS and kinds <= len(texts) / 3:
        return Cast(Role.CATEGORY, f"it is text with {kinds} values")
    if kinds < (0.5 if "name" in words else 0.7) * len(texts):
        return Cast(Role.NONE, f"it is text with {kinds:,} values, too many for a category")
    if texts.str.len().median() > LONGEST_NAME or texts.str.contains("@|://").mean() > 0.5:
        return Cast(Role.NONE, "it holds long text or addresses")
    if (texts.str.count(r"\d") >= texts.str.count(r"[^\W\d]")).mean() > 0.5:
        return Cast(Role.NONE, "it holds ids")
    return Cast(Role.NAME, "it is text that differs from row to row")


def _of_numbers(values: pd.Series, words: list[str], scales: Counter[float]) -> Cast:
    kinds, is_whole = values.nunique(), bool((values % 1 == 0).all())
    if _says_when(values, words, is_whole):
        return Cast(Role.TIME, "it says when, by its name and its values")
    is_angle = _has(words, PLACE_WORDS) and values.abs().max() <= 360 and not is_whole
    if len(words) <= 2 and (is_angle or _has(words, "northing easting")):
        return Cast(Role.NONE, "it says where a row is, and not what it is like")
    if kinds == 2:
        return Cast(Role.CODE, "it has only two values")
    if words in (["target"], ["outcome"], ["label"], ["class"]) and kinds > MOST_GROUPS:
        return Cast(Role.NONE, "it is named like an outcome: see --describe-by")
    if not is_whole:
        return Cast(Role.QUANTITY, "it holds counts or measurements")
    if values.is_unique and values.is_monotonic_increasing and np.ptp(values) < 3 * len(values):
        return Cast(Role.NONE, "it numbers the rows")
    if values.is_unique and words and words[-1].endswith("id"):
        return Cast(Role.NONE, "it is named like an id")
    last = words[-1:] if not _has(words, COUNT_WORDS) else []
    if _has(last, CODE_WORDS) or _has(last, ID_WORDS):
        if kinds <= MOST_GROUPS:
            return Cast(Role.CODE, f"it is named like a code, and has {kinds} values")
        if _has(last, f"{ID_WORDS} code") and (last != ["index"] or words == last):
            return Cast(Role.NONE, "it is named like an id")
        if _has(last, CODE_WORDS):
            return Cast(
                Role.NONE, "it is named like a code", may_be_quantity=kinds < 0.95 * len(values)
            )
    if values.is_unique and np.ptp(values) < 1.1 * len(values):
        if scales[values.max()] >= 3:
            return Cast(Role.QUANTITY, "it is one of several rankings")
        return Cast(Role.NONE, "it holds ids, or else ranks", may_be_quantity=True)
    if values.is_unique and values.is_monotonic_increasing:
        return Cast(Role.NONE, "it holds ids, or the table is sorted by it", may_be_quantity=True)
    if values.between(1900, 2100).all():
        return Cast(Role.TIME, "its values look like years", may_be_quantity=True)
    if kinds <= FEW_VALUES and np.ptp(values) == kinds - 1 and values.min() in (0, 1):
        if _has(words, COUNT_WORDS):
            return Cast(Role.QUANTITY, "it is named like a count or a score")
        if scales[values.max()] >= 4:
            return Cast(Role.QUANTITY, "it is one of several ratings on one scale")
        span = f"{values.min():.0f} to {values.max():.0f}"
        return Cast(Role.CODE, f"it holds only the whole numbers {span}", may_be_quantity=True)
    return Cast(Role.QUANTITY, "it holds counts or measurements")


def _says_when(values: pd.Series, words: list[str], is_whole: bool) -> bool:
    if _has(words, "year yr date time") and values.between(1500, 2100).all():
        return True
    if not is_whole or _has(words, "per of") or _has(words, COUNT_WORDS):
        return False
    # `sales_year` may be an amount, but `year` and `model_year` are not.
    fits = (values.between(*span).all() for known, span in TIMES.items() if _has(words[-1:], known))
    return any(fits) and (len(words) == 1 or values.nunique() <= 60)


def _repeats(table: pd.DataFrame) -> dict[str, Cast]:
    """Return the quantities that only copy another, or sum up their neighbours."""
    table, found = table.dropna(), dict[str, Cast]()
    if len(table) < 3 or table.shape[1] < 2:
        return found
    # By ranks, so that a logarithm or a square is a copy too.
    values, alike = table.to_numpy()[:200], table[:1000].rank().corr().abs().to_numpy() > 0.99999
    for at, name in enumerate(table):
        sides = values[:, :at][:, ::-1], values[:, at + 1 :]
        sums = np.hstack([np.cumsum(side, axis=1)[:, 1:] for side in sides])
        counts = np.hstack([np.arange(2, side.shape[1] + 1) for side in sides])
        own = values[:, [at]]
        for what, made in (("sum", sums), ("mean", sums / counts)):
            slack = 0.002 * (np.abs(own) if what == "sum" else own.std())
            if (np.abs(made - own) <= slack).all(axis=0).any():
                found[name] = Cast(Role.NONE, f"it is the {what} of the columns beside it")
        if alike[at, :at].any():
            found[name] = Cast(Role.NONE, f"it repeats `{table.columns[alike[at].argmax()]}`")
    return found


def _bands(groups: pd.DataFrame, quantities: pd.DataFrame) -> dict[str, Cast]:
    """Return the categories that only cut a quantity into bands, and so cannot test clusters."""
    found = {}
    for name in groups:
        own = quantities.groupby(present(groups[name]))
        lows, highs = own.min(), own.max()
        for quantity in quantities:
            gaps = np.sort(lows[quantity])[1:] - np.sort(highs[quantity])[:-1]
            # Kinds that truly differ leave room between them.
            if len(gaps) and 0 < gaps.min() <= gaps.max() < 0.15 * quantities[quantity].std():
                found[name] = Cast(Role.NONE, f"it is `{quantity}` cut into bands")
    return found


def having(roles: Mapping[str, Cast], *wanted: Role) -> list[str]:
    return [name for name, cast in roles.items() if cast.role in wanted]
