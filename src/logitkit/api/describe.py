"""A paper's Table 1."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pandas as pd

from logitkit.api.crosstab import crosstab
from logitkit.base.arrays import Array, Integers, Matrix, Vector
from logitkit.base.distributions import chi_square_p
from logitkit.base.errors import LogitkitError
from logitkit.base.mixed import MixedFrame
from logitkit.base.words import label, plural, quote, quotes
from logitkit.data.cells import is_number
from logitkit.data.checks import IDENTIFIER_SHARE, amounts, check_finite, checked_levels
from logitkit.data.columns import UnusableColumn, as_factor
from logitkit.data.source import INPUTS, NOTES, Data, Source, open_source
from logitkit.data.streams import StreamedSource
from logitkit.rows.frame import Column, Factor
from logitkit.stats.description import (
    Measures,
    mean_difference,
    measures,
    share_difference,
    welch_p,
)
from logitkit.tables.cells import quotient, under_independence
from logitkit.tables.counting import count_cells, narrow_factor
from logitkit.tables.independence import pearson_chisq
from logitkit.tables.simulation import monte_carlo_p, simulate

MOST_GROUPS, MOST_LEVELS = 50, 500
# Cochran's rule: below this expected count, the chi-square approximation is in doubt.
FEWEST_EXPECTED = 5
# Beyond this, Fisher's test tends to spend its whole budget and then turn to Monte Carlo anyway.
MOST_EXACT_DF = 20

# A level, a statistic, its value overall and in each group, then any smd and p.
_Line: TypeAlias = tuple[str, str, list[float]]


@dataclass(frozen=True, eq=False)
class _Groups:
    """Each row's group and frequency. Without `by`, there is one group, which has no name."""

    factor: Factor
    freq: Vector | None
    names: tuple[str, ...] = ()

    @cached_property
    def sizes(self) -> Vector:
        return count_cells([self.factor], self.freq)[1:]

    @cached_property
    def members(self) -> list[Integers]:
        order = np.argsort(self.factor.codes.astype(np.int8), kind="stable")
        return np.split(order, self.factor.counts().cumsum()[:-1])

    def totalled(self, by_group: Array) -> Array:
        """From a last axis of groups to one of the table's columns: overall, then each group."""
        overall = by_group.sum(axis=-1, keepdims=True)
        return np.concatenate([overall, by_group], axis=-1) if self.names else overall


def describe(
    data: Data,
    by: str | None = None,
    *,
    columns: Iterable[str] | None = None,
    factors: Iterable[str] = (),
    freq: str | None = None,
) -> pd.DataFrame:
    """A paper's Table 1: each variable overall and in each group. `lk.paper` lays it out.

    Rows are indexed by variable, level and statistic. A number has `mean sd median q1 q3`; a
    factor, or a column of 0 and 1, has `n` and `percent` (of known values) at each level; each
    has its count of `missing`. A variable's first row also holds `p` (Welch's test; Pearson's,
    or Fisher's where an expected count is below 5) and, for two groups, the standardised
    difference `smd`.

    Args:
        data: A table or the path of a file.
        by: The column of groups. Rows that lack it are left out.
        columns: Those to describe. By default all but identifiers and dates.
        factors: Columns of numbers that are codes.
        freq: The column that says how many times each row occurs.

    >>> import logitkit as lk
    >>> lk.describe(lk.example(), by="vote").loc[("age", "", "median")].tolist()[:3]
    [44.0, 43.0, 45.0]
    """
    source = open_source(data)
    coded = [source.names[source.position(name)] for name in _listed(factors)]
    roles = [source.names[source.position(name)] for name in (by, freq) if name is not None]
    names = _listed(columns) if columns is not None else [c for c in source.names if c not in roles]
    source, groups = _grouped(_at_hand(source, [*names, *roles]), by, freq)

    lines = {("n", "", "n"): [*groups.totalled(groups.sizes)]}
    skipped = []
    for name in dict.fromkeys(names):
        try:
            column = _variable(source, name, name in coded, groups.sizes.sum())
        except LogitkitError:
            if columns is not None or not _is_label(source, name):
                raise
            skipped.append(name)
            continue
        found = _levels(column, groups) if isinstance(column, Factor) else _numbers(column, groups)
        lines |= {(name, level, statistic): values for level, statistic, values in found}
    notes = [f"Left out as identifiers, dates or free text: {quotes(skipped)}."] * bool(skipped)

    tests = ["smd"] * (len(groups.names) == 2) + ["p"] * (len(groups.names) > 1)
    clash = {"overall", *tests}.intersection(groups.names)
    heads = ["overall", *(f"{by} {g}" if clash else g for g in groups.names), *tests]
    table = MixedFrame(
        [[*values, *[np.nan] * (len(heads) - len(values))] for values in lines.values()],
        _index(list(lines)),
        pd.Index(heads, name=by),
    )
    table.attrs = {
        NOTES: (*source.notes, *notes),
        INPUTS: tuple(map(str, source.inputs)),
    }
    return table


def _listed(names: Iterable[str]) -> list[str]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _at_hand(source: Source, names: list[str]) -> Source:
    """The source with these columns read in one pass, if they fit, or else in one pass each."""
    if source.file is not None:
        source.file.load([source.position(name) for name in names])
    if not isinstance(source, StreamedSource):
        return source
    held: Mapping[str, Column] = {}
    if source.fits(names):
        with suppress(UnusableColumn):
            held = source.frame(names).columns

    def read(j: int) -> Column:
        name = source.names[j]
        return held[name] if name in held else source.frame([name])[name]

    return Source(source.names, len(source.index), read, source.index, source.notes, source.inputs)


def _index(keys: list[tuple[str, str, str]]) -> pd.MultiIndex:
    """Where its codes can be made to rise, pandas looks up part of a key without a warning."""
    levels, codes = [], []
    for depth in range(3):
        seen = dict.fromkeys((key[depth] for key in keys), ())
        order = TopologicalSorter[str](seen)
        for a, b in pairwise(keys):
            if a[:depth] == b[:depth] and a[depth] != b[depth]:
                order.add(b[depth], a[depth])
        try:
            levels.append(list(order.static_order()))
        except CycleError:
            levels.append(sorted(seen))
        code = {name: j for j, name in enumerate(levels[-1])}
        codes.append([code[key[depth]] for key in keys])
    return pd.MultiIndex(levels, codes, names=["variable", "level", "statistic"])


def _grouped(source: Source, by: str | None, freq: str | None) -> tuple[Source, _Groups]:
    """The rows that count, and their groups."""
    counts, notes = None, []
    keep, group = np.ones(source.n, dtype=bool), Factor(np.zeros(source.n, np.int8), ("",))
    if freq is not None:
        counts = amounts(freq, source.frame([freq])[freq], "frequencies", source.index, whole=True)
        check_finite(freq, counts, source.index)
        if unknown := np.isnan(counts).sum():
            notes.append(f"Left out {plural(unknown, 'row')} without {quote(freq)}.")
        keep = counts > 0
    if by is not None:
        column = source.frame([by])[by]
        group = checked_levels(by, column, np.inf) if isinstance(column, Factor) else _codes(column)
        if (lost := keep & (group.codes < 0)).any():
            n_lost = lost.sum() if counts is None else counts[lost].sum()
            notes.append(f"Left out {plural(n_lost, 'row')} without {quote(by)}.")
            keep &= ~lost
    if not keep.any():
        raise LogitkitError(f"There are no rows to describe. {' '.join(notes)}".strip())
    if not keep.all():
        source, group = source.where(keep, *notes), group[keep].without_unused()
        counts = None if counts is None else counts[keep]
    if len(group.levels) > MOST_GROUPS:
        raise LogitkitError(
            f"by is {quote(by)}, which takes {len(group.levels):,} values. Merge them into "
            f"{MOST_GROUPS} groups or fewer."
        )
    return source, _Groups(group, counts, () if by is None else tuple(map(label, group.levels)))


def _codes(column: Column) -> Factor:
    narrow = None if isinstance(column, Factor) else narrow_factor(column)
    return as_factor(column if narrow is None else narrow).without_unused()


def _variable(source: Source, name: str, is_coded: bool, n: float) -> Column:
    column = source.frame([name])[name]
    if not isinstance(column, Factor):
        check_finite(name, column, source.index)
        is_binary = (column == 0) | (column == 1)
        if not is_coded and not (is_binary.any() and (is_binary | np.isnan(column)).all()):
            return column.astype(float, copy=False)
    if is_coded or not isinstance(column, Factor):
        column = _codes(column)
    factor = checked_levels(name, column, n)
    if len(factor.levels) > MOST_LEVELS:
        raise LogitkitError(
            f"{quote(name)} has {len(factor.levels):,} levels, and a table can show "
            f"{MOST_LEVELS}. Merge them, or leave it out of columns=."
        )
    return factor


def _is_label(source: Source, name: str) -> bool:
    """Whether a column was refused for what it is, and not for a mistake in it."""
    position = source.position(name)
    try:
        column = source.read(position)
    except UnusableColumn:
        return True
    if not isinstance(column, Factor):
        return False
    texts = [label(level) for level in column.without_unused().levels]
    is_words = 2 * sum(map(is_number, texts[:MOST_LEVELS])) <= len(texts[:MOST_LEVELS])
    return is_words and len(texts) > min(IDENTIFIER_SHARE * source.n - 1, MOST_LEVELS)


def _numbers(x: Vector, groups: _Groups) -> Iterator[_Line]:
    freq = groups.freq
    parts: list[slice | Integers] = [slice(None), *(groups.members if groups.names else [])]
    each = [measures(x[rows], None if freq is None else freq[rows]) for rows in parts]
    tests = [mean_difference(*each[1:])] if len(each) == 3 else []
    tests += [welch_p(each[1:])] if len(each) > 2 else []
    for name in Measures._fields[1:]:
        yield "", name, [getattr(group, name) for group in each] + tests * (name == "mean")
    yield "", "missing", [*groups.totalled(groups.sizes) - [group.n for group in each]]


def _levels(column: Factor, groups: _Groups) -> Iterator[_Line]:
    cells = groups.totalled(count_cells([column, groups.factor], groups.freq)[:, 1:])
    missing, table = cells[0], cells[1:]
    tests = [share_difference(table[:, 1:])] if len(groups.names) == 2 else []
    tests += [_independence_p(table[:, 1:])] if len(groups.names) > 1 else []
    percents = 100 * quotient(table, table.sum(axis=0))
    for j, level in enumerate(column.levels):
        yield label(level), "n", [*table[j], *tests * (j == 0)]
        yield label(level), "percent", [*percents[j]]
    yield "", "missing", [*missing]


def _independence_p(counts: Matrix) -> float:
    counts = counts[:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return np.nan
    df = (len(counts) - 1) * (counts.shape[1] - 1)
    if under_independence(counts).min() >= FEWEST_EXPECTED:
        return float(chi_square_p(pearson_chisq(counts), df))
    if df > MOST_EXACT_DF:
        return monte_carlo_p(*simulate(counts, 0), 0.95)["p"]
    return float(crosstab(counts).fisher()["p"])
