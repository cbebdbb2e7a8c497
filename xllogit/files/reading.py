"""A file's table, or its model block, as cells."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import python_calamine

from xllogit.arrays import no_collecting
from xllogit.cells.grid import ERRORS_BY_NAME, CellError, Grid, RawColumn
from xllogit.cells.intake import grid_of
from xllogit.cells.text import label
from xllogit.cells.values import cell_of
from xllogit.design.roles import ends_with_totals
from xllogit.errors import LogitError
from xllogit.files.csv_values import decimal_mark, typed, with_numbers_read
from xllogit.files.finding import find_header
from xllogit.files.sheets import Rows, open_sheets
from xllogit.options import TEXT, choice, option


@dataclass(frozen=True)
class FileOptions:
    sheet: str | None = option(TEXT, "The sheet that holds the data, if more than one could.")
    encoding: str = option(TEXT, "A CSV file's encoding.", "utf-8-sig")
    decimal: str | None = option(
        choice(".", ","), "A CSV file's decimal mark, if its numbers do not show it."
    )


@dataclass(frozen=True, eq=False)
class DataTable:
    """`stored` is the header and the rows below it, as the file has them; `grid` is those rows as cells.

    `as_saved` is `grid` with a workbook's texts left as they were, for copying out again.
    `dates` gives the columns that hold dates, by position, with a number format for each.
    `has_totals` says that the last row adds up the others.
    """

    grid: Grid
    as_saved: Grid
    stored: Rows
    source: str
    dates: dict[int, str]
    has_totals: bool
    delimiter: str | None = None
    decimal: str = "."

    @property
    def body(self) -> Grid:
        return self.grid.take(slice(-1)) if self.has_totals else self.grid

    def texts_beside(self, added: Grid) -> Iterator[list[str]]:
        """The stored rows as CSV text, each followed by its cells of `added`."""

        def text(value: Any) -> str:
            if isinstance(value, float):
                return repr(value).removesuffix(".0").replace(".", self.decimal)
            return value if isinstance(value, str) else label(value)

        columns = [
            map(text, [name, *c.cells()]) for name, c in zip(added.names or (), added.columns, strict=True)
        ]
        for row, *more in zip(self.stored, *columns, strict=True):
            yield [*(row if self.delimiter else map(text, row)), *more]


@no_collecting()
def read_table(path: Path, wanted: Sequence[str], options: FileOptions) -> DataTable:
    """The table whose header has the `wanted` names. That is what tells a header from a title."""
    sheet, start = find_header(path, open_sheets(path, options.sheet, options.encoding), wanted)
    header, *rows = sheet.rows(None)[start:]
    while rows and _is_empty(rows[-1]):
        rows.pop()
    if not rows:
        raise LogitError(f"{path.name} has a header but no rows under it. Add the data.")
    if sheet.delimiter:
        _make_rectangular(path, header, rows, start + 2)
        texts = _columns(rows)
        mark = options.decimal or decimal_mark(texts, sheet.delimiter)
        columns, dated = zip(*(typed(column, mark) for column in texts), strict=True)
        as_saved: Sequence[RawColumn] = columns
    else:
        as_saved = grid_of(_with_errors(rows)).columns
        mark = options.decimal or decimal_mark((column.cells() for column in as_saved if column.others), None)
        columns = tuple(with_numbers_read(column, mark) for column in as_saved)
        dated = tuple(_holds_dates(rows, i) for i in range(len(columns)))
    dates = {i: _date_format(column) for i, column in enumerate(columns) if dated[i]}
    grid = Grid(columns, [cell_of(cell) for cell in header], start + 2)
    source = path.name if sheet.delimiter else f"{path.name}, sheet {sheet.name}"
    return DataTable(
        grid,
        replace(grid, columns=as_saved),
        [header, *rows],
        source,
        dates,
        ends_with_totals(grid),
        sheet.delimiter,
        mark or ".",
    )


def _columns(rows: Rows) -> list[list[str]]:
    """A few rows at a time, so that they stay in cache."""
    columns: list[list[str]] = [[] for _ in rows[0]]
    for start in range(0, len(rows), 256):
        for column, cells in zip(columns, zip(*rows[start : start + 256], strict=True), strict=True):
            column += cells
    return columns


def _is_empty(row: Sequence[Any]) -> bool:
    return all(cell is None or not str(cell).strip() for cell in row)


def _make_rectangular(path: Path, header: list[Any], rows: Rows, top: int) -> None:
    width = len(header)
    if set(map(len, rows)) == {width}:
        return
    for number, row in enumerate(rows, top):
        if not _is_empty(row[width:]):
            raise LogitError(
                f"{path.name}, row {number}, has {len(row)} cells under a header of {width}. "
                "Put quotation marks round any value that holds the delimiter."
            )
        row[:] = row[:width] + [""] * (width - len(row))


def _with_errors(rows: Rows) -> Rows:
    for row in rows:
        if python_calamine.CellError in map(type, row):
            row[:] = [_error(cell) if isinstance(cell, python_calamine.CellError) else cell for cell in row]
    return rows


def _error(cell: python_calamine.CellError) -> CellError:
    return ERRORS_BY_NAME.get(cell.value, ERRORS_BY_NAME["#UNKNOWN!"])


def _holds_dates(rows: Rows, column: int) -> bool:
    return isinstance(next((row[column] for row in rows if row[column] is not None), None), dt.date)


def _date_format(column: RawColumn) -> str:
    return "yyyy-mm-dd hh:mm:ss" if (column.numbers % 1 > 0).any() else "yyyy-mm-dd"


def read_block(path: Path) -> Grid:
    """The first model block in a workbook, wherever it lies."""
    start = ["Term", "Level", "Coefficient"]
    for sheet in open_sheets(path):
        rows = sheet.rows(20_000)
        for number, row in enumerate(rows):
            if start[0] in row and row[(left := row.index(start[0])) :][:3] == start:
                block = [one[left:] for one in rows[number:]]
                if any(one and label(cell_of(one[0])) == "Model format" for one in block):
                    return grid_of(_with_errors([one + [None] * (len(block[0]) - len(one)) for one in block]))
    raise LogitError(
        f"{path.name} holds no model. Give a report that xllogit made, and then the data to score."
    )
