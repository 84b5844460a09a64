"""Contingency tables, from rows or from counts."""

import os
import re
from collections.abc import Mapping
from functools import partial, reduce
from typing import Any, TypeAlias

from logitkit.base.errors import LogitkitError
from logitkit.base.words import kind_of, quote
from logitkit.data.source import Data, Source, open_source
from logitkit.data.streams import StreamedSource
from logitkit.results.crosstab import Crosstab
from logitkit.rows.frame import Frame
from logitkit.tables.counting import Tally, count_frame, map_rows, merge
from logitkit.tables.intake import USAGE, from_counts, from_tally

Counted: TypeAlias = tuple[Tally, tuple[str, ...]]
"""With what was assumed in reading the rows."""

AS_FACTOR = re.compile(r"C\(`?(.+?)`?\)")


def crosstab(
    data: Data,
    row: str | None = None,
    col: str | None = None,
    freq: str | None = None,
    strata: str | None = None,
) -> Crosstab:
    """Count rows by two variables, for tests and measures of their association.

    Args:
        data: A pandas, polars, Arrow or Dask table, a dict of columns, or the path of a file.
            Without `row` and `col`, the counts themselves: by row and column, or by stratum, row
            and column. A DataFrame of counts keeps its labels. Two columns, as in
            `crosstab(data.smoke, data.low)`, are counted against each other; `freq` and `strata`
            are then columns too.
        row: The column whose levels make the rows, such as the exposure. "C(name)" takes its texts
            as they are, even if they look like mistyped numbers or differ only in letter case.
        col: The column whose levels make the columns, such as the outcome.
        freq: The column that says how many times each row occurs.
        strata: The column to adjust for, in `cmh` and `common_odds_ratio`.

    >>> crosstab([[11, 4], [2, 6]]).risks()["estimate"].round(2).tolist()
    [8.25, 2.93, 0.48]
    """
    if col is None and _is_column(data) and _is_column(row):
        data, named = _from_columns({"row": data, "col": row, "freq": freq, "strata": strata})
        return crosstab(data, **named)
    if row is None or col is None:
        is_named = any(name is not None for name in (row, col, freq, strata))
        if is_named or isinstance(data, str | os.PathLike | Mapping):
            raise LogitkitError(USAGE)
        return Crosstab.of(from_counts(data))
    given = {"strata": strata, "row": row, "col": col, "freq": freq}
    for role, name in given.items():
        if not isinstance(name, str | int | None):
            raise LogitkitError(
                f"{role} must be the name of one column, not {kind_of(name)}. {USAGE}"
            )
    source = open_source(data)
    written = [str(name) for name in given.values() if name is not None]
    columns = [source.names[_position(source, name)] for name in written]
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise LogitkitError(f"{quote(repeated[0])} is named twice. Give each part its own column.")
    trusted = [c for c, name in zip(columns, written, strict=True) if _declared(source, name)]
    count = partial(_count, columns, freq is not None)
    if isinstance(source, StreamedSource):
        tally, notes = source.stream.apply(
            source.positions(columns), count, partial(reduce, _added)
        )
        notes = tuple(dict.fromkeys(source.notes + notes))
    else:
        tally, notes = count(source)
    return Crosstab.of(from_tally(tally, trusted), notes=notes, inputs=source.inputs)


def _is_column(values: Any) -> bool:
    return isinstance(values, list) or len(getattr(values, "shape", ())) == 1


def _from_columns(given: dict[str, Any]) -> tuple[Data, dict[str, str]]:
    """A table of the columns, and the name of each: its own, or else its role."""
    columns = {role: values for role, values in given.items() if values is not None}
    for role, values in columns.items():
        if not _is_column(values):
            raise LogitkitError(
                f"The rows are given as a column of values, so {role} must be one too, not "
                f"{kind_of(values)}. Or name them all, as in crosstab(data, row, col, {role}=...)."
            )
    names = {role: str(getattr(values, "name", None) or role) for role, values in columns.items()}
    if len(set(names.values())) < len(names):
        names = {role: role for role in columns}
    return {names[role]: values for role, values in columns.items()}, names


def _count(columns: list[str], has_freq: bool, source: Source) -> Counted:
    """All the data, or one chunk. The frequencies are the last of the columns."""
    names, freq = (columns[:-1], columns[-1]) if has_freq else (columns, None)
    return count_frame(_read(source, columns), names, freq, source.index), source.notes


def _added(first: Counted, second: Counted) -> Counted:
    return merge(first[0], second[0]), first[1] + second[1]


def _read(source: Source, names: list[str]) -> Frame:
    """A file is parsed once for all the columns. Those in memory are coded side by side."""
    if source.file is not None:
        return source.frame(names)
    columns = map_rows(source.read, map(source.position, names), source.n)
    return Frame(dict(zip(names, columns, strict=True)), source.n)


def _position(source: Source, written: str) -> int:
    return source.position(_declared(source, written) or written)


def _declared(source: Source, written: str) -> str | None:
    """The name inside C(), unless a column is really called that."""
    match = AS_FACTOR.fullmatch(written)
    return match[1] if match and written not in source.names else None
