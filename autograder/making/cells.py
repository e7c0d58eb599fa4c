"""Read an instructor's table as text, and its columns as numbers."""

import difflib
import math
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from autograder.formats.sheets import as_text, number_in, read_sheet
from autograder.model.errors import UserError

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "..", "?", "-", "missing"}
UNIT = re.compile(r"^([+-]?)[$€£¥]\s?|\s?[%$€£]$")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[,.'’\s])\d{3}((?P=mark)\d{3})*([.,]\d+)?")
TOTAL = re.compile(
    r"(?i)(grand |sub-?|column )?(totals?|sum|average|mean|overall|promedio|suma)( general)?:?"
)
NO_ANSWER = (-9, -88, -99, -999, -9999)  # surveys' codes, in a column with no other negative value


def read_cells(path: Path) -> pd.DataFrame:
    """Return text, with each row under its number in the file. Titles and notes are passed over."""
    rows = {at: [cell.strip() for cell in row] for at, row in enumerate(read_sheet(path).rows, 1)}
    rows = {at: row for at, row in rows.items() if any(row)}
    widths = {at: sum(map(bool, row)) for at, row in rows.items()}
    widest = max(list(widths.values())[:50], default=0)
    full = [at for at, width in widths.items() if width > max(1, widest / 2)]
    if not full:
        raise UserError(f"{path.name} has no row of column names with a table below it.")
    top = full[0]
    is_note = {at: at > full[-1] and widths[at] == 1 for at in rows}
    rows = {at: row for at, row in rows.items() if at >= top and not is_note[at]}
    if len(rows) > 1 and {len(row) for at, row in rows.items() if at > top} == {len(rows[top]) + 1}:
        is_named_by_r = all(row[-1] for at, row in rows.items() if at > top)
        rows[top] = ["", *rows[top]] if is_named_by_r else rows[top]  # R heads no row names
    body = pd.DataFrame.from_dict(rows, orient="index")
    body = body.fillna("").loc[:, lambda frame: (frame != "").any()]
    names = [plain(name) or f"unnamed {at + 1}" for at, name in enumerate(body.iloc[0])]
    if sum(number_in(name) is not None and not name.isdigit() for name in names) > 1:
        raise UserError(f"Row {top} of {path.name} holds numbers. It needs a row of column names.")
    if twice := [name for name, times in Counter(map(str.casefold, names)).items() if times > 1]:
        raise UserError(
            f"{path.name} has two columns called `{twice[0]}`, in any case. Rename one."
        )
    header, body = body.iloc[0], body.iloc[1:]
    return body[(body != header).any(axis=1)].set_axis(names, axis=1)  # a header may be repeated


def plain(text: str) -> str:
    """Return it so that it stays text in a notebook, and in a spreadsheet."""
    words = re.sub(r"[`\x00-\x1f{}]", " ", text)
    words = re.sub(r"(BEGIN|END) ", lambda found: f"{found[1]}_", " ".join(words.split()))
    return as_text(words[:80]) if number_in(words) is None else words


def column_named(cells: pd.DataFrame, typed: str, path: Path) -> str:
    name = plain(typed)
    for column in cells:
        if column.casefold() == name.casefold():
            return str(column)
    nearest = difflib.get_close_matches(name, list(cells), n=1, cutoff=0)[0]
    raise UserError(f"{path.name} has no column `{name}`. The nearest is `{nearest}`.")


def present(cells: pd.Series) -> pd.Series:
    return cells[~cells.str.casefold().isin(MISSING)]


def numbers_in(cells: pd.Series) -> pd.Series | None:
    """Return the numbers, with NaN for any other cell. A column that is mostly text gives None."""
    texts = present(cells)
    bare = {text: UNIT.sub(r"\1", text.replace("−", "-")) for text in texts.unique()}
    mark = _thousands_mark(list(bare.values()))
    read = {text: number_in(own.replace(mark, "")) for text, own in bare.items()}
    values = texts.map(read).astype(float).replace([math.inf, -math.inf], np.nan)
    return values.reindex(cells.index) if values.notna().sum() > len(texts) / 2 else None


def _thousands_mark(texts: list[str]) -> str:
    """Return the mark between thousands, where some figure such as 1,250.5 leaves no doubt."""
    found = (GROUPED.fullmatch(text) for text in texts if number_in(text) is None)
    return next((one["mark"] for one in found if one), "")


def quantity_in(cells: pd.Series) -> pd.Series:
    """Return the numbers of a column that is to be analysed. Nothing in it is guessed at."""
    values, texts = numbers_in(cells), present(cells)
    if values is None:
        raise UserError(f"`{cells.name}` holds text, so it cannot be a quantity.")
    if len(odd := texts[values[texts.index].isna()]):
        raise UserError(
            f"`{cells.name}` holds numbers, but row {odd.index[0]} has {odd.iloc[0][:40]!r}. "
            f'Mend or empty that cell, or leave the column out with --role "{cells.name}=none".'
        )
    bare = [UNIT.sub(r"\1", text) for text in texts.unique()]
    commas = [text for text in bare if "," in text]
    if commas and all(map(GROUPED.fullmatch, commas)) and not _thousands_mark(bare):
        raise UserError(
            f"In `{cells.name}`, the comma in {commas[0]!r} could mark thousands or decimals. "
            "Save the file as xlsx, or with plain numbers."
        )
    return values


def no_answers(values: pd.Series) -> pd.Series:
    """Return which cells hold a code such as −99, and no measurement."""
    is_code = values.isin(NO_ANSWER)
    return is_code & bool(is_code.sum() > 1 and (values[~is_code].dropna() >= 0).all())


def summary_rows(cells: pd.DataFrame) -> dict[int, str]:
    """Return each row that sums up the others, with what it is called."""
    found: dict[int, str] = {}
    columns = {name: numbers_in(cells[name]) for name in cells}
    for name in cells:
        called = cells[name][cells[name].str.fullmatch(TOTAL)]
        if len(called) <= max(2, len(cells) / 5):  # or it is a category, as in low, average, high
            is_named = len(called) <= 2 or called.str.contains("(?i)total").all()
            found |= called.to_dict() if is_named else {}
    numbers = pd.DataFrame({name: one for name, one in columns.items() if one is not None})
    rest = numbers.drop(list(found), errors="ignore")
    is_sum = ((2 * rest - rest.sum()).abs() <= 0.01 * rest.abs()) & (rest > 0) & (rest.min() >= 0)
    is_sum &= (rest > 0).sum() > 10
    for at in rest.index[is_sum.sum(axis=1) >= max(2, rest.shape[1] / 3)]:
        found[at] = next((cells[n][at] for n, one in columns.items() if one is None), "")
    return found
