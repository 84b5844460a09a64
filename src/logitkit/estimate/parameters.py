"""The estimates of a fit: its coefficients, their linear functions, and which are estimable."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Integers, Mask, Matrix, Vector
from logitkit.base.options import Options
from logitkit.base.words import Level
from logitkit.design.layout import Term
from logitkit.design.spec import Spec
from logitkit.likelihoods.protocol import Likelihood
from logitkit.solve.aliasing import Basis
from logitkit.solve.linalg import product_without_dust
from logitkit.solve.maximum import Estimate


class Linear(NamedTuple):
    """Linear functions of the coefficients."""

    values: Vector
    working: Matrix
    """The same functions, of the working parameters."""
    covariance: Matrix
    """Of the working parameters."""
    is_aliased: Mask | None = None
    """Which are nan for aliasing. Any other nan is a value that separation leaves open."""

    @property
    def is_defined(self) -> Mask:
        return ~(np.isnan(self.values) if self.is_aliased is None else self.is_aliased)

    def take(self, rows: Integers) -> "Linear":
        aliased = None if self.is_aliased is None else self.is_aliased[rows]
        return Linear(self.values[rows], self.working[rows], self.covariance, aliased)

    @property
    def se(self) -> Vector:
        variances = np.einsum("ij,ij->i", self.working @ self.covariance, self.working)
        return np.where(np.isfinite(self.values), np.sqrt(np.maximum(variances, 0)), np.nan)

    @property
    def cov(self) -> Matrix:
        finite = np.isfinite(self.values)
        return np.where(
            finite & finite[:, None], self.working @ self.covariance @ self.working.T, np.nan
        )


@dataclass(frozen=True, eq=False, repr=False)
class Parameters:
    """Estimates are held for the working columns (see `Basis`), where they lose no digits."""

    spec: Spec
    options: Options
    likelihood: Likelihood
    basis: Basis
    solution: Estimate
    covariance: Matrix
    """Of the working parameters, as the options ask for it."""

    def __post_init__(self) -> None:
        # Every statistic reads these, so a caller's change to one would reach them all.
        for array in (self.covariance, self.solution.theta, self.solution.inverse):
            _read_only(array)

    # A family whose parameters are not the design's columns overrides these.

    @cached_property
    def names(self) -> pd.Index:
        return _index(self.spec.names)

    def positions(self, columns: range | list[int]) -> Integers:
        """The coefficients that belong to these columns of the design."""
        return np.array(columns, dtype=np.intp)

    def expand(self, by_column: Matrix) -> Matrix:
        """The map of coefficients that a square map of the design's columns brings about."""
        return by_column

    def equations(self, difference: Vector) -> dict[Level | None, Vector]:
        """The log odds ratios between two rows of the design, as functions of the coefficients.

        They are keyed by level or threshold where there are several.
        """
        return {None: difference}

    # What follows from them.

    @property
    def k(self) -> int:
        """The number of parameters estimated: aliased ones are not."""
        return len(self.solution.theta)

    @cached_property
    def to_user(self) -> Matrix:
        """The map from working parameters to coefficients. An aliased coefficient maps to 0."""
        return _read_only(self.likelihood.expand(self.basis.to_user))

    @cached_property
    def is_aliased(self) -> Mask:
        return _read_only(np.logical_not(self.to_user.any(axis=1)))

    def slopes(self, *terms: Term) -> Integers:
        """The estimated coefficients of these terms."""
        positions = self.positions([j for term in terms for j in term.columns])
        return positions[~self.is_aliased[positions]]

    def linear(self, functions: Matrix, *, as_coded: bool = False) -> Linear:
        """Each row times the coefficients: nan if the data do not determine it, or ±inf.

        With `as_coded`, the model is the one without its aliased columns, as a table of
        coefficients reads it. Otherwise a function must not depend on which were left out.
        """
        working = functions @ self.to_user
        values = self.solution.values(working)
        if as_coded:
            aliased: Mask = np.count_nonzero(functions[:, self.is_aliased], axis=1) > 0
        else:
            aliased = ~self.is_estimable(functions)
        values[aliased] = np.nan
        return Linear(values, working, self.covariance, aliased)

    def is_estimable(self, functions: Matrix) -> Mask:
        if self.basis.null is None:
            return np.ones(len(functions), dtype=bool)
        breaks = product_without_dust(functions, self._null, 1e-6) != 0
        is_copy = np.isin(np.flatnonzero(self.is_aliased), self.positions(self._copies))
        return np.logical_not((breaks & ~(is_copy & (functions[:, self.is_aliased] == 0))).any(1))

    @cached_property
    def _copies(self) -> list[int]:
        """The columns of main effects that are aliased whole: the model is simply without them."""
        terms = (term for term in self.spec.terms if len(term.predictors) == 1)
        return [j for term in terms if not len(self.slopes(term)) for j in term.columns]

    @cached_property
    def binding_dependencies(self) -> Matrix | None:
        """Those of `basis.null` that a row must obey to have a fitted value, as at empty cells."""
        binds = ~np.isin(self.basis.aliased, self._copies)
        return self.basis.null[:, binds] if self.basis.null is not None and binds.any() else None

    @cached_property
    def _null(self) -> Matrix:
        """The changes of the coefficients that change no fitted value."""
        assert self.basis.null is not None
        mix = np.eye(self.basis.width)
        mix[:, self.basis.aliased] = self.basis.null
        return self.expand(self.basis.unshift(mix))[:, self.is_aliased]

    @cached_property
    def estimates(self) -> Linear:
        """The coefficients."""
        values = np.where(self.is_aliased, np.nan, self.solution.values(self.to_user))
        return Linear(_read_only(values), self.to_user, self.covariance, self.is_aliased)


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


@lru_cache(maxsize=64)
def _template(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def _index(names: tuple[str, ...]) -> pd.Index:
    """Building an index of text takes a tenth of a small fit, and a new view of one far less."""
    return _template(names).view()
