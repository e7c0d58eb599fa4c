"""Read a table as a spreadsheet or an LMS saved it, and write one back in the same form."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import CharsetMatch, from_bytes

from autograder.model.errors import UserError
from autograder.model.limits import MB

MAX_MB = 50
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what LMSs and Excel write, the strictest first
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Sheet:
    rows: list[list[str]]  # every cell is text, so ids keep their leading zeros
    encoding: str | None = "utf-8-sig"  # None for a workbook. Excel needs the mark to see UTF-8
    delimiter: str = ","
    newline: str = "\r\n"
    quote_all: bool = False

    def cell(self, row: int, column: int | None) -> str:
        cells = self.rows[row]
        return cells[column].strip() if column is not None and column < len(cells) else ""

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        quoting: Any = csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL
        writer = csv.writer(
            text, delimiter=self.delimiter, lineterminator=self.newline, quoting=quoting
        )
        writer.writerows(self.rows)
        return text.getvalue().encode(self.encoding or "utf-8-sig")


def number_in(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text.strip()) else None


def as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text  # noqa: RUF001


def read_text(content: bytes, encodings: list[str]) -> CharsetMatch | None:
    """In the first of the encodings that fits."""
    readings = from_bytes(content, cp_isolation=encodings, threshold=1.0)
    return min(readings, key=lambda reading: encodings.index(reading.encoding), default=None)


def read_sheet(path: Path) -> Sheet:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > MAX_MB * MB:
        raise UserError(f"{path.name} is larger than the limit of {MAX_MB} MB.")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        return Sheet(_workbook_rows(path.name, content), encoding=None)
    decoded = read_text(content, ENCODINGS)
    if decoded is None or "\0" in (text := str(decoded)):
        raise UserError(f"{path.name} is not a table in text. Save it as CSV (UTF-8) or as xlsx.")
    try:
        delimiter = max(",;\t|", key=lambda candidate: _evenness(text, candidate))
        rows = list(_reader(text, delimiter))
    except csv.Error as error:
        raise UserError(f"{path.name} cannot be read as CSV: {error}.") from error
    first = text.partition("\n")[0].strip()
    return Sheet(
        rows,
        "utf-8-sig" if decoded.bom and decoded.encoding == "utf_8" else decoded.encoding,
        delimiter,
        "\r\n" if "\r\n" in text else "\n",
        bool(rows) and first == delimiter.join(f'"{cell}"' for cell in rows[0]),
    )


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _evenness(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows it splits into the same number of cells, and that number."""
    widths = Counter(len(row) for row in islice(_reader(text[:100_000], delimiter), 30))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _workbook_rows(name: str, content: bytes) -> list[list[str]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_MB * MB:
                raise UserError(f"{name} unpacks to more than the limit of {4 * MAX_MB} MB.")
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).active
        sheet.reset_dimensions()  # some writers claim a million rows
        return [[_as_shown(cell) for cell in row] for row in sheet.iter_rows()]
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise UserError(f"{name} is not an xlsx workbook. Save it as xlsx or as CSV.") from error


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        # Excel keeps 00123 as a number, with its zeros in the format.
        digits = cell.number_format if re.fullmatch("0+", cell.number_format or "") else ""
        return str(int(value)).zfill(len(digits))
    return "" if value is None else str(value)
