"""Fitted probabilities with their limits."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.distributions import critical_z
from logitkit.data.checks import amounts
from logitkit.data.source import Data, Source, open_source
from logitkit.design.complete import Kept
from logitkit.estimate.model import BinaryModel
from logitkit.estimate.multilevel import MultilevelModel, limiting_probabilities
from logitkit.estimate.new_rows import NewBlock, new_rows
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.intervals import CROSSED
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.likelihoods.protocol import CERTAIN
from logitkit.rows.block import Block
from logitkit.rows.protocol import collect
from logitkit.solve.maximum import Estimate

COLUMNS = ("xbeta", "xbeta_se", "p", "lower", "upper")


def predict(fit: BinaryModel, new: Data | None = None, *, level: float = 0.95) -> pd.DataFrame:
    """The linear predictor `xbeta`, offset included, and the probability `p` with its limits.

    The limits are those of `xbeta`, put through the inverse link. Grouped rows also get their
    `expected` events. Without `new`, the rows are those of the fit. A row stays, as nan, if it
    lacks a value or if the data do not determine its probability. Under separation `p` is 0 or
    1 wherever that is determined.
    """
    args = fit.likelihood, fit.solution, fit.covariance, critical_z(level)
    trials = fit.spec.roles.trials

    def of_new(source: Source, strict: bool) -> pd.DataFrame:
        kept, rows = new_rows(fit, source, strict=strict)
        table = by_row(kept, collect(rows, _predict_new, *args), COLUMNS)
        if trials in source.names:
            column = source.frame([trials])[trials]
            counts = amounts(trials, column, "trials", table.index, whole=True)
            table["expected"] = table["p"] * counts
        return table

    if new is not None:
        return of_new(open_source(new), True)
    kept = fit.sample.kept
    return _all_rows(kept, collect(fit.rows, predict_fitted, *args), fitted_columns(fit), of_new)


def fitted_columns(fit: BinaryModel) -> tuple[str, ...]:
    return COLUMNS if fit.spec.roles.trials is None else (*COLUMNS, "expected")


def predict_levels(fit: MultilevelModel, new: Data | None = None) -> pd.DataFrame:
    """The probability of each level, a column a level.

    Without `new`, the rows are those of the fit. A row stays, as nan, if it lacks a value, if the
    data do not determine its probabilities, or if nonproportional slopes make one negative.
    """
    family, solution = fit.likelihood, fit.solution

    def of_new(source: Source, strict: bool) -> pd.DataFrame:
        kept, rows = new_rows(fit, source, strict=strict)
        return by_row(kept, collect(rows, _levels_new, family, solution), fit.levels)

    if new is not None:
        return of_new(open_source(new), True)
    kept = fit.sample.kept
    return _all_rows(
        kept, collect(fit.rows, _levels_fitted, family, solution.theta), fit.levels, of_new
    )


def _all_rows(
    kept: Kept,
    fitted: Matrix,
    columns: Sequence[object],
    of_new: Callable[[Source, bool], pd.DataFrame],
) -> pd.DataFrame:
    """Rows of no weight were not fitted, and are predicted as new ones are."""
    table = by_row(kept, fitted, columns)
    if (idle := kept.weightless) is not None and idle.positions is not None:
        table.iloc[idle.positions] = of_new(Source.of(idle.frame, idle.index), False).to_numpy()
    return table


def by_row(kept: Kept, values: Matrix, columns: Sequence[object]) -> pd.DataFrame:
    """Values of the rows used, under the labels of all rows: the others are nan."""
    if kept.positions is not None:
        values, used = np.full((len(kept.labels), values.shape[1]), np.nan), values
        values[kept.positions] = used
    return pd.DataFrame(values, kept.labels, list(columns), copy=False)


def predict_fitted(
    block: Block, family: Binary, estimate: Estimate, cov: Matrix, z: float
) -> Matrix:
    eta = family.eta(block, estimate.theta)
    eta = np.where(np.abs(eta) > CERTAIN / 2, np.copysign(np.inf, eta), eta)
    columns = _columns(eta, block.x.quadratic(cov), family, z)
    return np.transpose(columns + ([] if block.trials is None else [columns[2] * block.trials]))


def _predict_new(
    new: NewBlock, family: Binary, estimate: Estimate, cov: Matrix, z: float
) -> Matrix:
    eta = np.where(new.estimable, family.eta(new.block, estimate.theta), np.nan)
    if estimate.limit is not None:
        eta += estimate.limit.verdicts(new.block.x.dense())
    return np.transpose(_columns(eta, new.block.x.quadratic(cov), family, z))


def _columns(eta: Vector, variance: Vector, family: Binary, z: float) -> list[Vector]:
    se = np.where(np.isfinite(eta), np.sqrt(variance), np.nan)
    return [eta, se, *(family.link.cdf(at) for at in (eta, eta - z * se, eta + z * se))]


def _levels_fitted(block: Block, family: Ordinal | Nominal, theta: Vector) -> Matrix:
    return _unless_crossed(family.probabilities(block, theta))


def _levels_new(new: NewBlock, family: Ordinal | Nominal, estimate: Estimate) -> Matrix:
    p = limiting_probabilities(new.block, family, estimate.theta, estimate.limit)
    p[~new.estimable] = np.nan
    return _unless_crossed(p)


def _unless_crossed(p: Matrix) -> Matrix:
    p[(p < CROSSED).any(axis=1)] = np.nan
    return np.maximum(p, 0, out=p)
