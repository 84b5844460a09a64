"""Residuals, leverage, and how much each row moves the fit."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from logitkit.base.arrays import Integers, Matrix, Vector
from logitkit.base.distributions import critical_z
from logitkit.base.errors import LogitkitError
from logitkit.estimate.dispersion import downweighted
from logitkit.estimate.model import BinaryModel
from logitkit.likelihoods.binary import Binary
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows, collect
from logitkit.solve.linalg import invert
from logitkit.solve.maximum import Estimate
from logitkit.stats.predict import by_row, fitted_columns, predict_fitted

MEASURES = (
    *("pearson", "deviance", "std_pearson", "std_deviance", "leverage"),
    *("c", "cbar", "difdev", "difchisq"),
)
# With less than this left of 1, a leverage is 1: the row alone determines a coefficient.
LEAST_SPARE = 1e-9


class BriefInfluence(NamedTuple):
    table: pd.DataFrame
    """Its `dfbetas` is a row's largest among the slopes, without sign."""
    largest: pd.Series
    """Each coefficient's largest among the rows, without sign."""


class _Deletion(NamedTuple):
    family: Binary
    fitted: tuple[Estimate, Matrix, float]
    """What `predict_fitted` takes."""
    inverse: Matrix
    moves: Matrix
    """From a row's score to the change in each coefficient, in standard errors."""
    dispersion: float


def influence(fit: BinaryModel, *, level: float = 0.95) -> pd.DataFrame:
    """The columns of `predict`, then residuals and one-step deletion measures (Pregibon 1981).

    With r and d the `pearson` and `deviance` residuals and h the `leverage`: `std_pearson` and
    `std_deviance` divide by √(1 - h); `cbar` = r²h/(1 - h); `c` = cbar/(1 - h); `difchisq` =
    r²/(1 - h); `difdev` = d² + cbar. `dfbetas_NAME` is the estimate less the one without the
    row, in standard errors. These are SAS's; R's `dfbetas` uses deviance residuals.

    A row with `freq` has the values of one of its copies. What divides by 1 - h is nan where
    h is 1. A row that is predicted perfectly has no residual and no influence. Under
    `dispersion`, r² and d² are divided by its factor in all but the two plain residuals.
    """
    values = collect(as_fitted(fit, fit.rows), _influence, _deletion(fit, level))
    dfbetas = (f"dfbetas_{name}" for name in fit.spec.names)
    return by_row(fit.sample.kept, values, (*fitted_columns(fit), *MEASURES, *dfbetas))


def brief_influence(fit: BinaryModel) -> BriefInfluence:
    """`influence` without its column for each coefficient, which can outgrow memory."""
    args = _deletion(fit, 0.95), fit.slopes(*fit.spec.terms)
    values, largest = collect(as_fitted(fit, fit.rows), _brief, *args)
    table = by_row(fit.sample.kept, values, (*fitted_columns(fit), *MEASURES, "dfbetas"))
    return BriefInfluence(table, pd.Series(np.fmax.reduce(largest), fit.names))


def inverse_information(fit: BinaryModel) -> Matrix:
    """(X'WX)⁻¹ with expected weights, whatever covariance the fit reports."""
    rows = as_fitted(fit, fit.compact)
    information = rows.sum(fit.likelihood.expected_information, fit.solution.theta)
    inverse = invert(information, fit.solution.free)
    if inverse is None:
        raise LogitkitError(
            "The expected information is singular, so leverage is undefined. Use fewer terms."
        )
    return inverse


def as_fitted(fit: BinaryModel, rows: Rows[Block]) -> Rows[Block]:
    """The rows under Williams's weights, if the fit has them."""
    return rows.map(downweighted, fit.dispersion) if fit.options.dispersion == "williams" else rows


def unit_weights(block: Block) -> Vector | float:
    """The weight of one copy of each row."""
    if block.weight is None:
        return 1.0
    return block.weight if block.freq is None else block.weight / block.freq


def spare_leverage(leverage: Vector) -> Vector:
    """1 - h, or nan where that is 0."""
    return np.where(leverage < 1 - LEAST_SPARE, 1 - leverage, np.nan)


def residuals(y: Vector, m: Vector | None, p: Vector, q: Vector) -> tuple[Vector, Vector]:
    """Pearson's and the deviance residual of y events in m trials, where q is 1 - p."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if m is None:
            odds_against = np.where(y > 0, q / p, p / q)
            sign = 2 * y - 1
            return sign * np.sqrt(odds_against), sign * np.sqrt(2 * np.log1p(odds_against))
        gap = y * q - (m - y) * p
        pearson = np.where(gap == 0, 0, gap / np.sqrt(m * p * q))
        # y ln(y/mp), written so that a small gap keeps its digits.
        half = special.xlog1py(y, np.where(y > 0, gap / (m * p), 0))
        half += special.xlog1py(m - y, np.where(y < m, -gap / (m * q), 0))
    return pearson, np.sign(gap) * np.sqrt(2 * np.maximum(half, 0))


def _deletion(fit: BinaryModel, level: float) -> _Deletion:
    fitted = fit.solution, fit.covariance, critical_z(level)
    inverse, se = inverse_information(fit), fit.estimates.se
    moves = inverse @ fit.to_user.T / np.where(se > 0, se, np.nan)
    return _Deletion(fit.likelihood, fitted, inverse, moves, fit.scale)


def _influence(block: Block, deletion: _Deletion) -> Matrix:
    return _side_by_side(*_measure(block, deletion))


def _brief(block: Block, deletion: _Deletion, slopes: Integers) -> tuple[Matrix, Matrix]:
    *values, dfbetas = _measure(block, deletion)
    sizes = np.abs(dfbetas)
    own = np.fmax.reduce(sizes[:, slopes], axis=1, initial=np.nan)
    return _side_by_side(*values, own), np.fmax.reduce(sizes, initial=np.nan, keepdims=True)


def _side_by_side(*parts: Matrix) -> Matrix:
    """With each column in one piece, as a table is read."""
    return np.vstack([part.T for part in parts]).T


def _measure(block: Block, deletion: _Deletion) -> tuple[Matrix, Matrix, Matrix]:
    family, fitted, inverse, moves, dispersion = deletion
    eta, link = family.eta(block, fitted[0].theta), family.link
    copies, root = 1 if block.freq is None else block.freq, np.sqrt(unit_weights(block))
    r, d = (root * e for e in residuals(block.y, block.trials, link.cdf(eta), link.survival(eta)))
    h = np.minimum(family.fisher_weights(block, eta) / copies * block.x.quadratic(inverse), 1)
    spare = spare_leverage(h)
    scale, difchisq = 1 / np.sqrt(spare * dispersion), r * r / (spare * dispersion)
    cbar = difchisq * h
    measures = [
        r,
        d,
        r * scale,
        d * scale,
        h,
        cbar / spare,
        cbar,
        d * d / dispersion + cbar,
        difchisq,
    ]
    dfbetas = block.x.matvec(moves)
    dfbetas *= (family.slopes(block, eta) / copies / spare)[:, None]
    return predict_fitted(block, family, *fitted), np.transpose(measures), dfbetas
