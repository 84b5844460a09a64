"""Counting equal rows once, where predictors take few values."""

from math import prod

import numpy as np

from logitkit.base.arrays import Array, Integers, Vector
from logitkit.rows.frame import Column, Factor
from logitkit.rows.memory import MemoryRows

FEWEST_ROWS = 2_000
# Counting pays when there can be at most this many patterns a row.
MOST_PATTERNS_A_ROW = 0.5
GLIMPSE = 256
# So many keys stay in cache.
ROWS_A_RUN = 65_536


def count_patterns(
    columns: list[Column], weights: list[Vector | None]
) -> tuple[Integers, list[Vector]] | None:
    """One row of each distinct pattern, and each set of weights summed by pattern.

    None unless every column is a factor or whole numbers in a short range.
    """
    n = len(columns[0])
    # A glimpse rules most designs out without reading them.
    if n < FEWEST_ROWS or not all(_is_whole(column[:GLIMPSE]) for column in columns):
        return None
    spans = [_span(column) for column in columns]
    if (size := prod(map(len, spans))) > min(n * MOST_PATTERNS_A_ROW, 2**31) or not size:
        return None

    def count(rows: slice) -> tuple[Integers, list[Array]] | None:
        parts = [column[rows] for column in columns]
        if not all(map(_is_whole, parts)):
            return None
        keys, last = _keys(parts, spans), np.full(size, -1)
        last[keys] = np.arange(rows.start, rows.start + len(keys))
        return last, [np.bincount(keys, None if w is None else w[rows], size) for w in weights]

    length = max(ROWS_A_RUN, 4 * size)
    cuts = [slice(start, start + length) for start in range(0, n, length)]
    runs = [run for run in MemoryRows[slice](cuts, n).each(count) if run]
    if len(runs) < len(cuts):
        return None
    lasts, sums = zip(*runs, strict=True)
    last = np.max(lasts, axis=0)
    return last[last >= 0], [*np.sum(sums, axis=0, dtype=float)[:, last >= 0]]


def _keys(columns: list[Column], spans: list[range]) -> Integers:
    keys = np.zeros(len(columns[0]), dtype=np.int32)
    for column, span in zip(columns, spans, strict=True):
        keys *= len(span)
        keys += column.codes if isinstance(column, Factor) else column.astype(np.int32) - span.start
    return keys.astype(np.intp)


def _is_whole(column: Column) -> bool:
    if isinstance(column, Factor):
        return True
    return column.ndim == 1 and (
        column.dtype.kind != "f" or np.array_equal(np.rint(column), column)
    )


def _span(column: Column) -> range:
    """The codes or whole numbers that it can hold; empty if they lie far out."""
    if isinstance(column, Factor):
        return range(len(column.levels))
    low, high = float(column.min()), float(column.max())
    return range(int(low), int(high) + 1) if -(2**15) < low <= high < 2**15 else range(0)
