"""Delimited text: CSV, TSV and their kin. The same pieces serve a file in memory and a stream."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from logitkit.data.decoding import Piece, count, read_pieces
from logitkit.data.fields import EvenRows, even_rows, short_rows, starts_with
from logitkit.data.grid import column_names, footnote_notes, is_blank, total_notes
from logitkit.data.layout import Layout, find_layout, last_rows
from logitkit.data.stored import CODE, MISSING, ReadOptions, Stored
from logitkit.rows.threads import in_threads

Task = TypeVar("Task")
Result = TypeVar("Result")


def read_text(path: Path, options: ReadOptions) -> Stored:
    # Each copy of a tee starts at the first piece, and threads check one while the next is read.
    pieces = tee(read_pieces(path, options), 1)[0]
    layout = find_layout(next(copy(pieces)).text, options)
    every = _each(partial(_checked, layout=layout), data_pieces(partial(copy, pieces), layout))
    parts, notes = [rows for _, rows in every], every[-1][0].notes
    if any(rows.short for rows in parts):
        notes = (*notes, *short_rows(every, layout))
    stored = stored_rows(parts, layout, notes)
    return stored.only(filled_columns([stored], layout))


def data_pieces(pieces: Callable[[], Iterator[Piece]], layout: Layout) -> Iterator[Piece]:
    """Without what lies above and below the data. A row of totals takes a second pass."""

    def below_names() -> Iterator[Piece]:
        for piece in pieces():
            if not piece.lines_above:
                above = count(piece.text[: layout.start], b"\n")
                piece = piece._replace(text=piece.text[layout.start :], lines_above=above)
            yield piece._replace(notes=(*piece.notes, *layout.notes))

    earlier = (piece for piece in below_names() if not piece.is_last)
    for piece in below_names():
        yield _without_foot(piece, earlier, layout) if piece.is_last else piece


def _without_foot(last: Piece, earlier: Iterable[Piece], layout: Layout) -> Piece:
    starts, rows = last_rows(last.text, layout.delimiter)
    n = len(rows) - layout.grid.footnotes([["?", "?"], *rows])
    notes, width = footnote_notes(rows[n:]), len(layout.header)

    def tables() -> Iterator[list[pd.Series]]:
        pieces = chain(earlier, [last._replace(text=last.text[: starts[n - 1]])])
        return in_threads(lambda p: _parse(even_rows(p, layout), layout, range(width)), pieces)

    if n and (total := total_notes(rows[n - 1][:width], tables, layout.decimal)):
        n, notes = n - 1, [*notes, *total]
    return last._replace(text=last.text[: starts[n]], notes=(*last.notes, *notes))


def streamed_rows(
    pieces: Callable[[], Iterator[Piece]], layout: Layout
) -> Iterator[tuple[EvenRows, tuple[str, ...]]]:
    """Each piece's rows and notes. Rows that end early take a second pass."""

    def every() -> Iterator[tuple[Piece, EvenRows]]:
        return in_threads(partial(_checked, layout=layout), data_pieces(pieces, layout))

    short: list[str] = []
    for piece, rows in every():
        if rows.short and not short:
            short = short_rows(every(), layout)
        yield rows, (*piece.notes, *short)


def _checked(piece: Piece, layout: Layout) -> tuple[Piece, EvenRows]:
    return piece, even_rows(piece, layout)


def stored_rows(
    parts: Sequence[EvenRows],
    layout: Layout,
    notes: tuple[str, ...] = (),
    as_text: Collection[int] = (),
) -> Stored:
    """A column is parsed when it is asked for; those of `as_text` keep their cells as written."""
    fetch = partial(_columns, [part for part in parts if part.n] or parts[:1], layout, as_text)
    n = sum(part.n for part in parts)
    return Stored(column_names(layout.header), n, fetch, notes, False, layout.decimal)


def filled_columns(parts: Iterable[Stored], layout: Layout) -> list[int]:
    """Those with a name or a value."""
    empty = layout.unseen
    for part in parts if empty else ():
        columns = zip(empty, part.fetch(empty), strict=True)
        if not (empty := tuple(j for j, column in columns if is_blank(column).all())):
            break
    return [j for j in range(len(layout.header)) if j not in empty]


def _each(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """In threads, if there is more than one task."""
    rest = iter(tasks)
    first = list(islice(rest, 2))
    return list(in_threads(work, chain(first, rest)) if first[1:] else map(work, first))


def _columns(
    parts: Sequence[EvenRows], layout: Layout, as_text: Collection[int], positions: Sequence[int]
) -> list[pd.Series]:
    def parse(wanted: Sequence[int], dtype: Any) -> dict[int, Any]:
        tables = _each(partial(_parse, layout=layout, positions=wanted, dtype=dtype), parts)
        columns = _each(_joined, [*zip(*tables, strict=True)]) if parts[1:] else tables[0]
        return dict(zip(wanted, columns, strict=True))

    columns = parse(positions, dict.fromkeys(as_text, str) or None)
    texts = [j for j, column in columns.items() if column is None or _may_be_rounded(column)]
    whole = [j for j in positions if layout.keep_codes and j not in texts and _is_whole(columns[j])]
    if whole and not any(_each(partial(_may_hold_codes, layout=layout), parts)):
        whole = []
    for j, cells in parse([*texts, *whole], str).items() if texts or whole else ():
        if j in texts or cells.str.match(CODE).any():
            columns[j] = cells
    return [*columns.values()]


def _parse(
    rows: EvenRows, layout: Layout, positions: Sequence[int], dtype: Any = None
) -> list[pd.Series]:
    if not rows.n:
        return [pd.Series(dtype=object) for _ in positions]
    table = pd.read_csv(
        io.BytesIO(rows.text),
        sep=layout.delimiter,
        header=None,
        names=range(len(layout.header)),
        usecols=list(positions),
        dtype=dtype,
        index_col=False,
        skipinitialspace=rows.is_padded,
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=MISSING,
        # Where semicolons separate and no number shows the mark, 1.234 and 1,234 must stay text.
        decimal=layout.decimal or ("\x01" if layout.delimiter == ";" else "."),
        low_memory=False,
    )
    return [table[j] for j in positions]


def _joined(pieces: Sequence[pd.Series]) -> pd.Series | None:
    """None if the column is numbers in some pieces and text in others."""
    kinds = {"numbers" if piece.dtype.kind in "iuf" else piece.dtype for piece in pieces}
    return pd.concat(pieces, ignore_index=True) if len(kinds) == 1 else None


def _may_be_rounded(column: pd.Series) -> bool:
    """As long identifiers are beside a gap."""
    return column.dtype.kind == "f" and np.fmax.reduce(column.values, initial=0) >= 2**53


def _is_whole(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and not (np.floor(column.values) < column.values).any()


def _may_hold_codes(rows: EvenRows, layout: Layout) -> bool:
    return starts_with(rows.text, layout, b"00", b"09") or b"+" in rows.text
