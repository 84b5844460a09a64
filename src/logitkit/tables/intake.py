"""From a tally of rows, or from counts that a user typed, to a checked table."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import join, label, quote
from logitkit.data.checks import checked_levels
from logitkit.data.columns import as_factor, from_values
from logitkit.rows.frame import Factor
from logitkit.tables.counting import Tally
from logitkit.tables.table import Axis, Contingency, check_size, check_total

SIDES = ("stratum", "row", "column")
USAGE = (
    'Name two columns, as in crosstab(data, "smoke", "low"), or give only counts, as in '
    "crosstab([[11, 4], [2, 6]])."
)
# The checks of text see the rows in miniature: each level once, and about this many in proportion.
MINIATURE = 100_000
# Counts typed into named columns have no more rows than this without naming them too.
MOST_UNNAMED = 20


def from_tally(tally: Tally, trusted: Collection[str] = ()) -> Contingency:
    """The table of the levels in use. Text is checked, unless its column is `trusted`.

    The tally's axes are the strata, if any, then the rows and the columns.
    """
    counts, axes, total = tally.counts, list(tally.axes), tally.counts.sum()
    if not total:
        gaps = join(f"{quote(name)} is missing in {n:,}" for name, n in tally.gaps.most_common())
        raise LogitkitError(
            f"No row is complete: {gaps}. Fill in the values, or choose other columns."
            if gaps
            else "There is nothing to count: the data have no rows, or freq is 0 in every one."
        )
    check_total(total)
    for j, axis in enumerate(axes):
        margin = np.moveaxis(counts, j, 0).reshape(len(axis), -1).sum(axis=1)
        used = np.flatnonzero(margin)
        axes[j], counts = axis.take(used), counts.take(used, axis=j)
        if not (axes[j].is_numeric or axis.order or axis.name in trusted):
            # A stratum for every row or two is a matched design, not a mistake.
            n = np.inf if j < len(axes) - 2 else total
            axes[j], counts = _checked(axes[j], counts, j, margin[used] / total, n)
    return replace(_table(counts, axes), gaps=dict(tally.gaps), n_dropped=tally.n_dropped)


def _checked(axis: Axis, counts: Array, j: int, shares: Vector, n: float) -> tuple[Axis, Array]:
    """Refuse text that looks like a mistake, and merge the spellings of no and yes."""
    each = np.arange(len(axis))
    codes = np.concatenate([each, np.repeat(each, (MINIATURE * shares).astype(int))])
    factor = checked_levels(axis.name, Factor(codes, axis.levels), n)
    if factor.levels == axis.levels:
        return axis, counts
    merged = np.zeros((*counts.shape[:j], len(factor.levels), *counts.shape[j + 1 :]))
    np.add.at(np.moveaxis(merged, j, 0), factor.codes[each], np.moveaxis(counts, j, 0))
    return replace(axis, levels=factor.levels), merged


def from_counts(given: Any) -> Contingency:
    """An array by (stratum,) row and column, or a DataFrame, whose labels become the levels."""
    try:
        counts: Array = np.ma.filled(np.ma.array(given, dtype=float, copy=True), np.nan)
    except (TypeError, ValueError, OverflowError):
        raise LogitkitError(f"The table is not a rectangle of numbers. {USAGE}") from None
    if counts.ndim not in (2, 3) or not counts.size:
        raise LogitkitError(f"A table cannot have the shape {counts.shape}. {USAGE}")
    if _looks_like_rows(given):
        raise LogitkitError(
            f"The table has named columns and {len(counts):,} unnamed rows, so it looks like data "
            f"and not counts. {USAGE} If they are counts, pass table.to_numpy()."
        )
    sides = SIDES[-counts.ndim :]
    check_size(sides, counts.shape)
    if isinstance(given, pd.DataFrame):
        axes = list(map(_labelled, sides, given.axes))
    else:
        axes = list(map(_numbered, sides, counts.shape))
    _check_counts(counts, axes)
    return _table(counts, axes)


def _looks_like_rows(given: Any) -> bool:
    index = getattr(given, "index", None)
    if isinstance(index, pd.Index) and (index.name is not None or index.dtype.kind != "i"):
        return False
    has_names = any(isinstance(name, str) for name in getattr(given, "columns", ()))
    return has_names and len(given) > MOST_UNNAMED


def _table(counts: Array, axes: list[Axis]) -> Contingency:
    *strata, row, col = axes
    return (
        Contingency(counts, row, col, strata[0]) if strata else Contingency(counts[None], row, col)
    )


def _numbered(side: str, size: int) -> Axis:
    return Axis(side, tuple(range(1, size + 1)), is_named=False)


def _labelled(side: str, labels: pd.Index) -> Axis:
    if isinstance(labels, pd.RangeIndex) and labels.name is None:
        return _numbered(side, len(labels))
    name = side if labels.name is None else str(labels.name)
    values = [v if isinstance(v, int | float) else label(v) for v in labels.tolist()]
    factor = as_factor(from_values(name, values))
    if len(factor.levels) < len(labels):
        raise LogitkitError(f"A {side} label is missing or repeated. Give each {side} its own.")
    levels = tuple(factor.levels[code] for code in factor.codes)
    # Text in the order of the alphabet, as pandas leaves it, has no order of its own.
    is_sorted = levels == factor.levels and not isinstance(labels, pd.CategoricalIndex)
    return Axis(name, levels, () if is_sorted else levels)


def _check_counts(counts: Array, axes: list[Axis]) -> None:
    if (bad := ~(np.isfinite(counts) & (counts >= 0) & (np.floor(counts) == counts))).any():
        cell = tuple(np.argwhere(bad)[0])
        where = ", ".join(f"{a.name} {quote(a.levels[j])}" for a, j in zip(axes, cell, strict=True))
        raise LogitkitError(
            f"The count at {where} is {label(counts[cell])}, but counts must be whole numbers, 0 "
            "or more. Correct it."
        )
    if not counts.any():
        raise LogitkitError("Every count is 0, so there is nothing to analyse.")
    check_total(counts.sum())
    for j, axis in enumerate(axes):
        lines = np.moveaxis(counts, j, 0)
        is_named_so = label(axis.levels[-1]).casefold() in ("all", "total", "sum")
        if is_named_so and np.array_equal(lines[-1], lines[:-1].sum(axis=0)):
            raise LogitkitError(
                f"{quote(axis.levels[-1])} holds the table's totals, which would be counted "
                "twice. Leave the totals out."
            )
