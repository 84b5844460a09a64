"""The response, and the columns that say how much each row counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import Level, kind_of, label, quote, quotes
from logitkit.data.checks import (
    amounts,
    checked_levels,
    find_level,
    positive_level,
    require_level,
    row_name,
)
from logitkit.data.columns import as_factor
from logitkit.rows.frame import Column, Factor


@dataclass(frozen=True)
class Roles:
    """The names of the columns that have a part besides those in the formula."""

    trials: str | None = None
    freq: str | None = None
    weights: str | None = None
    offset: str | None = None
    group: str | None = None
    """Clusters or strata."""

    def __post_init__(self) -> None:
        for role, name in vars(self).items():
            if not isinstance(name, str | None):
                raise LogitkitError(
                    f"{'cluster' if role == 'group' else role} must be the name of a column, not "
                    f"{kind_of(name)}. Add the values to the data as a column."
                )

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in vars(self).values() if name is not None)


@dataclass(frozen=True)
class Response:
    """`levels` are in the order of their codes: for a binary response, the event is second.

    There are none where the response counts events out of trials.
    """

    name: str
    levels: tuple[Level, ...]


ResponseCoder: TypeAlias = Callable[[str, Column, pd.Index], tuple[Response, Array]]
"""Given the response's name, complete values and row labels: what it is, and `y` as floats."""


def response_factor(name: str, column: Column) -> Factor:
    """The response's levels that occur, of which there must be more than one."""
    if isinstance(column, Factor):
        factor = checked_levels(name, column.without_unused(), np.inf)
    else:
        factor = as_factor(column)
    if len(factor.levels) < 2:
        raise LogitkitError(
            f"The response {quote(name)} is {quote(factor.levels[0])} in every row used, so there "
            "is nothing to model. Include rows with another outcome."
        )
    return factor


def code_binary(
    name: str, column: Column, index: pd.Index, *, event: object = None
) -> tuple[Response, Vector]:
    if event is None and (y := _zeros_and_ones(column)) is not None and 0 < y.sum() < len(y):
        return Response(name, (0, 1)), y
    factor = response_factor(name, column)
    levels = factor.levels
    if len(levels) > 2:
        counts = "" if isinstance(column, Factor) else ", give trials= if it counts events"
        raise LogitkitError(
            f"The response {quote(name)} takes {len(levels):,} values: {quotes(levels)}. A binary "
            f"model needs two. Correct or recode it{counts}, or use an ordinal or nominal model."
        )
    chosen = (
        positive_level(levels) if event is None else require_level(name, levels, event, "event")
    )
    if chosen is None:
        raise LogitkitError(
            f"The response {quote(name)} is {quotes(levels, 'or')}. Say which is modelled: "
            f"event={quote(levels[0])} or event={quote(levels[1])}."
        )
    response = Response(name, (levels[1 - chosen], levels[chosen]))
    return response, (factor.codes == chosen).astype(float)


def code_counts(name: str, column: Column, index: pd.Index) -> tuple[Response, Vector]:
    return Response(name, ()), amounts(name, column, "counts of events", index, whole=True)


def code_like(
    known: Response, name: str, column: Column, index: pd.Index
) -> tuple[Response, Vector]:
    """Code other rows as a fitted model's response was coded."""
    if not known.levels:
        return code_counts(name, column, index)
    if known.levels == (0, 1) and (y := _zeros_and_ones(column)) is not None:
        return known, y
    factor = as_factor(column).without_unused()
    codes = [find_level(known.levels, level) for level in factor.levels]
    if None in codes:
        raise LogitkitError(
            f"The response {quote(name)} is {quote(factor.levels[codes.index(None)])} in some "
            f"rows, which the model has not seen. Recode it as {quotes(known.levels, 'or')}."
        )
    return known, np.array(codes, dtype=float)[factor.codes]


def _zeros_and_ones(column: Column) -> Vector | None:
    """The column as floats, if it holds nothing else."""
    if isinstance(column, Factor):
        return None
    is_binary = np.count_nonzero(column == 1) + np.count_nonzero(column == 0) == len(column)
    return column.astype(float, copy=False) if is_binary else None


def check_events(name: str, events: Vector, of: str, trials: Vector, index: pd.Index) -> None:
    if (excess := events > trials).any():
        row = int(excess.argmax())
        raise LogitkitError(
            f"{quote(name)} is {label(events[row])} in {row_name(index, row)}, more than the "
            f"{label(trials[row])} trials in {quote(of)}. Correct one of them."
        )
