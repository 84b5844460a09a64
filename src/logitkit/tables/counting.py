"""Counting rows. `count_frame` takes any part of the data, and `merge` adds two parts by level."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import TypeVar

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Integers, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import Level, quote
from logitkit.data.checks import amounts, check_finite
from logitkit.data.columns import as_factor
from logitkit.data.joining import interleaved
from logitkit.rows.frame import Column, Factor, Frame
from logitkit.rows.threads import in_threads
from logitkit.tables.table import Axis, check_size

Task = TypeVar("Task")
Result = TypeVar("Result")

# The cell numbers of this many rows stay in cache.
CHUNK = 2**17
# Whole numbers within so narrow a range are their own codes, which spares hashing them.
NARROW = 1024


@dataclass(frozen=True, eq=False)
class Tally:
    """The counts of some rows, with an axis a variable. Levels may be unused."""

    axes: tuple[Axis, ...]
    counts: Array
    gaps: Counter[str]
    """For each column, the number of rows where it is missing."""
    n_dropped: int


def count_frame(frame: Frame, names: Sequence[str], freq: str | None, index: pd.Index) -> Tally:
    """Count a frame's rows by the named columns. `index` names its rows in refusals."""
    factors = list(map_rows(lambda name: _coded(name, frame[name], index), names, frame.n))
    if prod(len(factor.levels) for factor in factors) > CHUNK:
        factors = [factor.without_unused() for factor in factors]
    check_size(tuple(names), tuple(len(factor.levels) for factor in factors))
    gaps: Counter[str] = Counter()
    if freq is None:
        cells = counted = count_cells(factors, None)
    else:
        weights = amounts(freq, frame[freq], "frequencies", index, whole=True)
        check_finite(freq, weights, index)
        unknown = np.isnan(weights)
        counted = count_cells(factors, np.where(unknown, 0, weights) if unknown.any() else weights)
        # A row without a frequency is left out, and is reported as one row.
        cells = counted + count_cells([factor[unknown] for factor in factors], None)
    for j, name in enumerate(names):
        gaps[name] = int(cells.take(0, axis=j).sum())
    if freq is not None:
        gaps[freq] = int(unknown.sum())
    counts = counted[(slice(1, None),) * len(names)]
    axes = tuple(
        Axis(name, factor.levels, _declared_order(frame[name]))
        for name, factor in zip(names, factors, strict=True)
    )
    return Tally(axes, counts, +gaps, int(cells.sum() - counts.sum()))


def merge(first: Tally, second: Tally) -> Tally:
    """The tally of both sets of rows, which need not hold the same levels."""
    for one, other in zip(first.axes, second.axes, strict=True):
        if one.levels and other.levels and one.is_numeric != other.is_numeric:
            text = (other if one.is_numeric else one).levels[-1]
            raise LogitkitError(
                f"Column {quote(one.name)} holds numbers in some parts of the data, and text such "
                f"as {quote(text)} in others. Correct it, or give the column one type throughout."
            )
    axes = tuple(map(union, first.axes, second.axes))
    shape = tuple(map(len, axes))
    check_size(tuple(axis.name for axis in axes), shape)
    counts = np.zeros(shape)
    for part in (first, second):
        counts[np.ix_(*map(positions, part.axes, axes))] += part.counts
    return Tally(axes, counts, first.gaps + second.gaps, first.n_dropped + second.n_dropped)


def union(first: Axis, second: Axis) -> Axis:
    """The levels of both: in a declared order where there is one, else sorted."""
    levels = set(first.levels) | set(second.levels)
    if not (first.order or second.order):
        return Axis(first.name, tuple(sorted(levels, key=lambda v: (isinstance(v, str), v))))
    # A declared order outranks a sorted one, and a longer one a shorter.
    main, other = sorted((first, second), key=lambda axis: -len(axis.order))
    order = tuple(dict.fromkeys(interleaved(main.order, other.order or other.levels)))
    return Axis(first.name, tuple(level for level in order if level in levels), order)


def positions(part: Axis, whole: Axis) -> Integers:
    where = {level: j for j, level in enumerate(whole.levels)}
    return np.array([where[level] for level in part.levels], dtype=np.intp)


def map_rows(work: Callable[[Task], Result], tasks: Iterable[Task], n: int) -> Iterator[Result]:
    """`map`, in threads if the job's n rows repay them."""
    return in_threads(work, tasks) if n > CHUNK else map(work, tasks)


def _declared_order(column: Column) -> tuple[Level, ...]:
    return column.levels if isinstance(column, Factor) and column.declared else ()


def _coded(name: str, column: Column, index: pd.Index) -> Factor:
    if isinstance(column, Factor):
        return column
    if (factor := narrow_factor(column)) is not None:
        return factor
    check_finite(name, column, index)
    return as_factor(column)


def narrow_factor(values: Array) -> Factor | None:
    """Whole numbers in a narrow range as a factor of that range; None for any others."""
    if not len(values):
        return None
    low, high = np.fmin.reduce(values).item(), np.fmax.reduce(values).item()
    if not (high - low < NARROW and max(-low, high) < 2**52 and low == int(low)):
        return None
    codes = np.empty(len(values), np.int16)
    for start in range(0, len(values), CHUNK):
        rows = slice(start, start + CHUNK)
        if values.dtype.kind == "f":
            # fmax turns nan into the code for missing.
            whole = np.fmax(values[rows], low - 1)
            if (np.floor(whole) != whole).any():
                return None
        else:
            whole = values[rows].astype(np.int64, copy=False)
        np.subtract(whole, low, out=codes[rows], casting="unsafe")
    return Factor(codes, tuple(range(int(low), int(high) + 1)))


def count_cells(factors: Sequence[Factor], weights: Vector | None) -> Array:
    """Counts by cell. Position 0 of each axis holds the rows where that factor is missing."""
    shape, n = tuple(len(factor.levels) + 1 for factor in factors), len(factors[0])
    step, total = max(CHUNK, 2 * prod(shape)), np.zeros(prod(shape))
    chunks = (slice(start, start + step) for start in range(0, n, step))
    for counts in map_rows(partial(_count_chunk, factors, weights, shape), chunks, n):
        total += counts
    return total.reshape(shape)


def _count_chunk(
    factors: Sequence[Factor], weights: Vector | None, shape: tuple[int, ...], rows: slice
) -> Array:
    cell = np.zeros(len(factors[0].codes[rows]), np.min_scalar_type(-prod(shape) - 1))
    for factor, size in zip(factors, shape, strict=True):
        cell *= size
        np.add(cell, factor.codes[rows], out=cell, casting="unsafe")
        cell += 1
    return np.bincount(cell, None if weights is None else weights[rows], prod(shape))
