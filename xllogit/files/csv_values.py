"""A CSV file's texts as the cells that they stand for."""

import re
from collections.abc import Sequence
from datetime import datetime

from xllogit.cells.grid import ERRORS_BY_NAME, Cell, RawColumn
from xllogit.cells.intake import cell_of, column_from_distinct
from xllogit.cells.text import has_codes, readings
from xllogit.errors import LogitError, quoted

_PLAIN = {
    mark: re.compile(rf"-?(0|[1-9][0-9]{{0,14}})(\{mark}[0-9]+)?([eE][-+]?[0-9]{{1,2}})?").fullmatch
    for mark in ".,"
}
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?)?").fullmatch
_SPECIAL: dict[str, Cell] = {"": None, **ERRORS_BY_NAME}
_TEXTS_LOOKED_AT = 500


def decimal_mark(columns: Sequence[RawColumn], delimiter: str | None) -> str | None:
    """What the whole file shows its decimal mark to be; None if each column must speak for itself."""
    texts = [text for c in columns for text in c.others[:_TEXTS_LOOKED_AT] if isinstance(text, str)]
    both = [(text, readings(text)) for text in texts if "." in text or "," in text]
    points = any(r.point is not None and r.comma is None for _, r in both)
    commas = any(r.comma is not None and r.point is None for _, r in both)
    if points == commas:
        doubtful = next((text for text, r in both if None not in r and r.point != r.comma), None)
        if delimiter == ";" and doubtful and not points:
            raise LogitError(
                f"In a file with semicolons, {quoted(doubtful)} could have decimals or thousands. "
                "Say which mark is for decimals: --decimal , or --decimal ."
            )
        return None
    return "," if commas else "."


def typed(column: RawColumn, mark: str | None) -> tuple[RawColumn, bool]:
    """The column with its numbers, errors and ISO dates read, and whether it holds dates.

    One code such as 02134 keeps the whole column as text.
    """
    assert column.codes is not None
    texts = [str(text) for text in column.others]
    plain = _PLAIN[mark or "."]
    values: list[Cell] = [float(t.replace(",", ".")) if plain(t) else _SPECIAL.get(t, t) for t in texts]
    rest = [i for i, value in enumerate(values) if isinstance(value, str)]
    if has_codes([texts[i].strip() for i in rest]):
        return column_from_distinct(column.codes, [_SPECIAL.get(text, text) for text in texts]), False
    if rest and all(_ISO_DATE(texts[i]) for i in rest):
        try:
            dates = {i: cell_of(datetime.fromisoformat(texts[i])) for i in rest}
        except ValueError:
            dates = {}
        return column_from_distinct(column.codes, [dates.get(i, v) for i, v in enumerate(values)]), bool(
            dates
        )
    return with_numbers_read(column_from_distinct(column.codes, values), mark), False


def with_numbers_read(column: RawColumn, mark: str | None) -> RawColumn:
    """Texts that are numbers only once the decimal mark is known, such as 47.600 and 47,600, as numbers."""
    joined = "".join(cell for cell in column.others if type(cell) is str)
    if mark is None or column.codes is None or ("." not in joined and "," not in joined):
        return column

    def number(cell: Cell) -> Cell:
        if not isinstance(cell, str) or ("." not in cell and "," not in cell):
            return cell
        found = readings(cell).comma if mark == "," else readings(cell).point
        return cell if found is None else found

    return column_from_distinct(column.codes, list(map(number, column.others)), column.numbers)
