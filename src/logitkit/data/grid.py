"""Finding the table among the titles, units, totals and footnotes that people put around it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Mask
from logitkit.base.errors import LogitkitError
from logitkit.base.words import label, plural, quote, quotes
from logitkit.data.cells import as_number, count_numbers, decimal_mark, is_number
from logitkit.data.columns import clean_text
from logitkit.data.stored import MISSING, Mark

Row: TypeAlias = Sequence[str]

HEAD_ROWS = 200
TAIL_ROWS = 20
MOST_UNIT_ROWS = 2
TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|totale|totaal|合计|合計|итого", re.I)
_BOUND = re.compile(r"[<>≤≥~]=? ?[-+.]?\d|\d+\w?$")


@dataclass(frozen=True, eq=False)
class Grid:
    """The first rows of a sheet or a text file, as trimmed text."""

    rows: Sequence[Row]

    def header(self, *, is_first: bool) -> int:
        """The row of column names: as a rule, the first that spans the table."""
        if is_first:
            return self._used[0]
        full: Iterator[int] = (i for i in self._used if self._spans(self.rows[i]))
        if (first := next(full, -1)) < 0:
            first, full = self._used[0], iter(self._used[1:])
        if self._is_data(self.rows[first]):
            above = [i for i in self._used if i < first and self._is_wide(self.rows[i])]
            if above:
                return above[-1]
            if any(self._recurs(first, j) for j in self._dense):
                raise LogitkitError(
                    f"its first row, {quotes(self.rows[first])}, looks like data. Add a row of "
                    f"column names above it or, if these are the names, give skip={first}"
                )
        for i in full:
            if sum(self._is_data(row) for row in self.rows[first:i]) > 1:
                break
            if self._is_heading(i) and self._gives_way(first, i):
                first = i
        return first

    def first_data(self, header: int) -> int:
        """The row after the names and after any units or descriptions below them."""
        i = header + 1
        while i <= header + MOST_UNIT_ROWS and i + 1 < len(self.rows) and self._is_heading(i):
            i += 1
        return i

    def footnotes(self, tail: Sequence[Row]) -> int:
        """How many of the last rows are empty, or hold only a remark in the first cell."""
        for count, row in enumerate(reversed(tail)):
            if not any(row):
                continue
            is_remark = not any(row[1:]) and not is_number(row[0]) and row[0] not in MISSING
            has_room = len(self._dense) > 2 or (len(self._dense) == 2 and 0 in self._numeric)
            if not is_remark or not has_room or self._is_level(row[0]):
                return count
        return 0

    def decimal(self, first_data: int) -> Mark | None:
        return decimal_mark(zip_longest(*self.rows[first_data:], fillvalue=""))

    def notes(self, header: int, first_data: int) -> list[str]:
        notes = []
        if any(map(any, self.rows[:header])):
            notes.append(f"Skipped {plural(header, 'line')} above the column names.")
        for row in self.rows[header + 1 : first_data]:
            cells = quotes(dict.fromkeys(filter(None, row)))
            notes.append(f"Skipped a line below the column names, which holds {cells}.")
        return notes

    @cached_property
    def _used(self) -> list[int]:
        used = [i for i, row in enumerate(self.rows) if any(row)]
        if not used:
            raise LogitkitError("it is empty. Export the data again")
        return used

    @cached_property
    def _body(self) -> list[Row]:
        """Rows that are very likely data: the later half, less one-cell remarks."""
        rows = [self.rows[i] for i in self._used]
        rows = [row for row in rows if any(row[1:])] or rows
        return rows[len(rows) // 2 :]

    @cached_property
    def _dense(self) -> list[int]:
        """The columns that most rows fill."""
        columns = enumerate(zip_longest(*self._body, fillvalue=""))
        return [j for j, cells in columns if 2 * cells.count("") < len(cells)]

    @cached_property
    def _numeric(self) -> list[int]:
        columns = [*zip_longest(*self._body[:TAIL_ROWS], fillvalue="")]
        return [j for j in self._dense if j < len(columns) and _mostly_numbers(columns[j])]

    def _spans(self, row: Row) -> bool:
        # pandas and R leave the name of the first column empty.
        return all(_cell(row, j) for j in self._dense[1:] or self._dense) and self._is_wide(row)

    def _is_wide(self, row: Row) -> bool:
        return 2 * sum(bool(_cell(row, j)) for j in self._dense) > len(self._dense)

    def _is_data(self, row: Row) -> bool:
        return self._is_wide(row) and _mostly_numbers([_cell(row, j) for j in self._numeric])

    def _recurs(self, i: int, j: int) -> bool:
        cell = _cell(self.rows[i], j)
        return bool(cell) and any(_cell(row, j) == cell for row in self.rows[i + 1 :])

    def _is_level(self, cell: str) -> bool:
        return sum(_cell(row, 0) == cell for row in self.rows) > 1

    def _is_heading(self, i: int) -> bool:
        """Words where numbers belong, and nothing that the rows below repeat."""
        cells = [_cell(self.rows[i], j) for j in self._numeric]
        return (
            any(cell not in MISSING for cell in cells)
            and not any(is_number(cell) or _BOUND.match(cell) for cell in cells)
            and not any(self._recurs(i, j) for j in self._dense)
        )

    def _gives_way(self, first: int, later: int) -> bool:
        """Whether a row that spans the table is a title, a comment or names of groups."""
        cells = list(filter(None, self.rows[first]))
        names = list(filter(None, self.rows[later]))
        is_groups = len(set(cells)) < len(cells) and len(set(names)) == len(names)
        is_comment = cells[0].startswith("# ") or cells[0].endswith(":")
        return is_groups or is_comment or not any(self.rows[later - 1])


def _cell(row: Row, j: int) -> str:
    return row[j] if j < len(row) else ""


def _mostly_numbers(cells: Sequence[str]) -> bool:
    known = [cell for cell in cells if cell not in MISSING]
    return 2 * count_numbers(known) > len(known)


def footnote_notes(rows: Sequence[Row]) -> list[str]:
    remarks = [row[0] for row in rows if any(row)]
    return [f"Skipped {quotes(remarks)} below the table."] if remarks else []


def column_names(header: Row) -> tuple[str, ...]:
    """A name that was wrapped onto two lines is one line; a column without one gets its number."""
    names = (re.sub(r" *[\r\n]+ *", " ", clean_text(name)) for name in header)
    return tuple(name or f"column_{j + 1}" for j, name in enumerate(names))


def is_blank(column: pd.Series) -> Mask:
    if column.dtype.kind != "O":
        return column.isna().to_numpy()
    codes, values = pd.factorize(column)
    return np.array([*(isinstance(v, str) and not v.strip() for v in values), True])[codes]


def total_notes(
    last: Sequence[object], above: Callable[[], Iterable[Sequence[pd.Series]]], mark: Mark | None
) -> list[str]:
    """A note, if the last row holds totals: "Total" can also be a level.

    `above` gives the columns of the other rows, a part at a time.
    """
    words = [cell for cell in last if isinstance(cell, str) and TOTAL.fullmatch(cell.strip())]
    if not words:
        return []

    def value(cell: object) -> float:
        text, point = (cell.strip(), mark) if isinstance(cell, str) else (label(cell), None)
        number = as_number(text, point or ".")
        return np.nan if number is None else number

    def total(column: pd.Series) -> float:
        return (column if column.dtype.kind in "iuf" else column.map(value)).astype(float).sum()

    claimed = {j: number for j, number in enumerate(map(value, last)) if not np.isnan(number)}
    n, sums = 0, np.zeros(len(claimed))
    for columns in above():
        n, sums = n + len(columns[0]), sums + [total(columns[j]) for j in claimed]
    adds_up = np.isclose(sums, [*claimed.values()], rtol=1e-3)
    if n < 2 or not adds_up.any() or adds_up.mean() < 0.5:
        return []
    return [f"Skipped the last row, {quote(words[0].strip())}, which adds up the others."]
