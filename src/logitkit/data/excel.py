"""Workbooks: xlsx, xlsm, xlsb, xls and ods."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import python_calamine as calamine

from logitkit.base.errors import LogitkitError
from logitkit.base.words import label, plural, quote, quotes
from logitkit.data.grid import (
    HEAD_ROWS,
    TAIL_ROWS,
    Grid,
    Row,
    column_names,
    footnote_notes,
    is_blank,
    total_notes,
)
from logitkit.data.stored import Mark, ReadOptions, Stored, held


def read_excel(path: Path, options: ReadOptions) -> Stored:
    options.allow("a workbook", "sheet", "skip", "decimal")
    try:
        with path.open("rb") as file:
            (sheet, merged), notes = _choose(calamine.load_workbook(file), options.sheet)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except calamine.PasswordError:
        raise LogitkitError("it has a password. Save a copy without one") from None
    except calamine.CalamineError as error:
        raise LogitkitError(f"it is not a whole workbook ({error}). Save it again") from None
    _fill_merged(rows, merged)
    left = sheet.start[1] if sheet.start else 0
    rows = [[_plain(cell) for cell in row[left:]] for row in rows[options.skip or 0 :]]
    if options.skip and not rows:
        raise LogitkitError(f"it has no more than {plural(options.skip, 'row')}. Lower skip")
    grid = Grid([_texts(row) for row in rows[:HEAD_ROWS]])
    header = grid.header(is_first=options.skip is not None)
    first = grid.first_data(header)
    tail = [_texts(row) for row in rows[max(first, len(rows) - TAIL_ROWS) :]]
    count = grid.footnotes(tail)
    notes += grid.notes(header, first) + footnote_notes(tail[len(tail) - count :])
    names = grid.rows[header]
    table = pd.DataFrame(rows[first : len(rows) - count], columns=range(len(names)), dtype=object)
    # Only numbers that were typed as text have a decimal mark to doubt.
    typed = Grid([[c if isinstance(c, str) else "" for c in row] for row in rows[:HEAD_ROWS]])
    decimal = options.decimal or ("." if typed.decimal(first) == "." else None)
    return _stored(table, names, notes, decimal)


def _stored(table: pd.DataFrame, header: Row, notes: list[str], decimal: Mark | None) -> Stored:
    """Without empty rows, a row of totals, or columns with neither name nor values."""
    blank = np.column_stack([is_blank(column) for _, column in table.items()])
    table, blank = table[~blank.all(axis=1)].reset_index(drop=True), blank[~blank.all(axis=1)]
    last, others = table.iloc[-1].tolist() if len(table) else [], table.iloc[:-1]
    if total := total_notes(last, lambda: [[column for _, column in others.items()]], decimal):
        table, blank = others, blank[:-1]
    stored = Stored(column_names(header), len(table), held(table), (*notes, *total), False, decimal)
    return stored.only([j for j, name in enumerate(header) if name or not blank[:, j].all()])


class _Sheet(NamedTuple):
    cells: Any
    merged: Any


def _load(book: Any, name: str) -> _Sheet:
    try:
        cells = book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return _Sheet(book.get_sheet_by_name(name, load_merged_cells=False), ())
    return _Sheet(cells, cells.merged_cell_ranges)


def _choose(book: Any, wanted: str | int | None) -> tuple[_Sheet, list[str]]:
    """The sheet asked for, or else the first visible one that could hold a table."""
    load = partial(_load, book)
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    names = [s.name for s in sheets]
    if not names:
        raise LogitkitError("it has no sheet of cells. Give the workbook that holds the data")
    if isinstance(wanted, str) and wanted in names:
        return load(wanted), []
    if wanted is None:
        loaded = map(load, visible)
        sheet = next((s for s in loaded if s.cells.width > 1 and s.cells.height > 1), None)
        sheet = sheet or load((visible or names)[0])
    elif str(wanted).isdecimal() and 1 <= int(wanted) <= len(visible):
        sheet = load(visible[int(wanted) - 1])
    else:
        raise LogitkitError(
            f"it has no sheet {quote(wanted)}. Give {quotes(names, 'or')}, or a number from 1"
        )
    others = [name for name in visible if name != sheet.cells.name]
    note = f"Read the sheet {quote(sheet.cells.name)}. For {quotes(others, 'or')}, give sheet=."
    return sheet, [note] * bool(others)


def _fill_merged(rows: list[list[Any]], ranges: Any) -> None:
    """A cell that is merged down a column holds its value for each of those rows."""
    for (top, left), (bottom, right) in ranges:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _plain(cell: Any) -> Any:
    if isinstance(cell, calamine.CellError):
        return "NA" if cell.type == calamine.CellErrorType.NA else cell.value
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell


def _texts(row: list[Any]) -> Row:
    return ["" if cell is None else label(cell).strip() for cell in row]
