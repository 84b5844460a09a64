"""The frozen record of a contingency table, which every statistic reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Integers, Mask, Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import Level, label, quote, quotes
from logitkit.data.checks import positive_level, require_level

MOST_CELLS = 10_000_000
# Floats hold every whole number up to 9e15.
MOST_COUNT = 10**15


@dataclass(frozen=True)
class Axis:
    """The variable along one side of a table."""

    name: str
    levels: tuple[Level, ...]
    order: tuple[Level, ...] = ()
    """All the levels, used or not, where the user gave their order. Otherwise they are sorted."""
    is_named: bool = True
    """False for the side of a bare array, whose levels are 1, 2, ..."""

    def __len__(self) -> int:
        return len(self.levels)

    @property
    def index(self) -> pd.Index:
        return pd.Index(self.levels, name=self.name)

    @cached_property
    def is_numeric(self) -> bool:
        return not any(isinstance(level, str) for level in self.levels)

    @property
    def is_ordered(self) -> bool:
        """Whether the order of the levels means something. That of the alphabet does not."""
        return self.is_numeric or bool(self.order) or len(self) <= 2

    @property
    def assumed_order(self) -> str:
        """What to add to the name of a result that had only the alphabet to go by."""
        return "" if self.is_ordered else f", in the order {quotes(self.levels)}"

    @property
    def scores(self) -> Vector:
        """The levels' values where they are numbers, else 1, 2, ..."""
        return np.array(self.levels, float) if self.is_numeric else np.arange(1.0, len(self) + 1)

    def take(self, positions: Integers) -> "Axis":
        return replace(self, levels=tuple(self.levels[j] for j in positions))

    def chosen(self, value: object, option: str) -> int:
        """The position of the level named; by default that of 1, true or yes, or else the first."""
        if value is None:
            return positive_level(self.levels) or 0
        return require_level(self.name, self.levels, value, option)

    def at(self, position: int) -> str:
        return f"{self.name} = {label(self.levels[position])}"


@dataclass(frozen=True, eq=False, repr=False)
class Contingency:
    layers: Array
    """Whole numbers, as floats, by stratum, row and column. No strata make one layer."""
    row: Axis
    col: Axis
    strata: Axis | None = None
    gaps: Mapping[str, int] = field(default_factory=dict)
    """For each column that has any, the number of rows where it is missing."""
    n_dropped: int = 0
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        self.layers.flags.writeable = False

    @cached_property
    def observed(self) -> Matrix:
        """The counts, pooled over the strata."""
        return self.layers.sum(axis=0)

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """Results that are costly to repeat."""
        return {}

    @property
    def n(self) -> int:
        """The total count."""
        return int(self.observed.sum())

    @property
    def in_use(self) -> tuple[Mask, Mask]:
        """The rows and the columns that are not empty."""
        return self.observed.sum(axis=1) > 0, self.observed.sum(axis=0) > 0

    @property
    def size(self) -> tuple[int, int]:
        """How many rows and columns are not empty."""
        rows, columns = self.in_use
        return int(rows.sum()), int(columns.sum())

    def labelled(self, cells: Array) -> pd.DataFrame:
        return pd.DataFrame(cells, self.row.index, self.col.index, copy=True)

    def take(self, rows: Integers, columns: Integers) -> Self:
        layers = self.layers[:, rows][:, :, columns]
        return replace(self, layers=layers, row=self.row.take(rows), col=self.col.take(columns))

    def stratum(self, level: object) -> Self:
        """The table of one stratum."""
        if self.strata is None:
            raise LogitkitError("This table has no strata. Make one with strata=.")
        h = require_level(self.strata.name, self.strata.levels, level, "The stratum")
        if not self.layers[h].any():
            raise LogitkitError(f"Every count is 0 in stratum {quote(level)}. Choose another.")
        notes = (*self.notes, f"Only where {self.strata.at(h)}.")
        layers = self.layers[h : h + 1]
        return replace(self, layers=layers, strata=None, gaps={}, n_dropped=0, notes=notes)

    def filled(self, purpose: str) -> tuple[Array, Vector, Vector]:
        """The layers and the scores without empty rows and columns, if two of each remain."""
        for axis, used in zip((self.row, self.col), self.in_use, strict=True):
            if used.sum() < 2:
                raise LogitkitError(
                    f"{purpose} needs two rows and two columns with counts, but {quote(axis.name)} "
                    f"is always {quote(axis.levels[used.argmax()])}. Include another level."
                )
        rows, columns = self.in_use
        return self.layers[:, rows][:, :, columns], self.row.scores[rows], self.col.scores[columns]

    def two_by_two(self, purpose: str) -> Self:
        """The table without empty rows and columns, if that is 2x2."""
        self.filled(purpose)
        for axis, count in zip((self.row, self.col), self.size, strict=True):
            if count > 2:
                raise LogitkitError(
                    f"{purpose} needs a 2x2 table, but {quote(axis.name)} has {count:,} levels. "
                    "Merge levels or keep two of them, or fit a logistic model."
                )
        return self.take(*map(np.flatnonzero, self.in_use))


def check_size(names: tuple[str, ...], shape: tuple[int, ...]) -> None:
    if np.prod(shape, dtype=float) > MOST_CELLS:
        longest = int(np.argmax(shape))
        raise LogitkitError(
            f"The table would have more than {MOST_CELLS:,} cells: {quote(names[longest])} has "
            f"{shape[longest]:,} levels. Group its values first."
        )


def check_total(total: float) -> None:
    if total > MOST_COUNT:
        raise LogitkitError(
            f"The counts add up to {total:.3g}, and a table holds at most {MOST_COUNT:.0e}. "
            "Check that they are counts."
        )
