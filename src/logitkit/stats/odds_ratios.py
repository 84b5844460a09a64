"""Odds ratios, one for each coefficient."""

from collections.abc import Mapping
from math import isfinite
from numbers import Real

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Integers, Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Interval, check_mapping
from logitkit.base.words import quote, suggestion
from logitkit.design.spec import Spec
from logitkit.estimate.model import Model
from logitkit.stats.coefficients import interval_columns


def odds_ratios(
    fit: Model,
    ci: Interval | None = None,
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """The factor by which the odds change for one more unit, or from the reference to a level.

    `units={"age": 10}` gives the factor for 10 more years. A level is compared with the
    reference whatever the coding. `percent_change` is 100 (odds ratio - 1): a change in the
    odds, not in the probability.

    A row is nan where the coefficient is no such factor: where aliasing makes it compare other
    levels than its name says, and for a factor that stands in for the intercept. R and SAS
    exponentiate those too.
    """
    require_logit(fit)
    rows, functions = ratio_positions(fit), ratio_functions(fit, units)
    columns = interval_columns(fit, functions, fit.linear(functions), ci, level)
    table = pd.DataFrame(exponentiated(columns), fit.names[rows])
    if log_odds := _log_odds_columns(fit.spec):
        table[np.isin(rows, fit.positions(log_odds))] = np.nan
    return table


def _log_odds_columns(spec: Spec) -> list[int]:
    """Without an intercept, a factor keeps every level, and its coefficients compare nothing."""
    pieces = (piece for term in spec.terms for piece in term.pieces)
    return [
        j
        for piece in pieces
        if all(part.predictor.levels and not part.reduced for part in piece.parts)
        for j in piece.columns
    ]


def ratio_functions(fit: Model, units: Mapping[str, float] | None = None) -> Matrix:
    """The rows of `odds_ratios` on the scale of the link, as functions of the coefficients."""
    multipliers = unit_multipliers(fit, {} if units is None else units)
    functions = fit.expand(against_reference(fit.spec)) * multipliers[:, None]
    return functions[ratio_positions(fit)]


def require_logit(fit: Model) -> None:
    if fit.options.link != "logit":
        raise LogitkitError(
            f"A {fit.options.link} model has no odds ratios. Use marginal_effects(), or fit "
            'with link="logit".'
        )


def ratio_positions(fit: Model) -> Integers:
    return np.sort(fit.positions(range(fit.spec.formula.intercept, len(fit.spec.names))))


def exponentiated(log_odds: Mapping[str, Vector]) -> dict[str, Vector]:
    with np.errstate(over="ignore"):
        return {
            "odds_ratio": np.exp(log_odds["estimate"]),
            "lower": np.exp(log_odds["lower"]),
            "upper": np.exp(log_odds["upper"]),
            "p": log_odds["p"],
            "percent_change": 100 * np.expm1(log_odds["estimate"]),
        }


def against_reference(spec: Spec) -> Matrix:
    """For each column, the function of coefficients that reference coding would estimate."""
    functions = np.eye(len(spec.names))
    if spec.coding == "effect":
        for piece in (piece for term in spec.terms for piece in term.pieces):
            block: Array = np.ones((1, 1))
            for part in piece.parts:
                block = np.kron(np.eye(part.width) + part.reduced, block)
            functions[np.ix_(piece.columns, piece.columns)] = block
    return functions


def check_units(name: str, size: float) -> None:
    if not isinstance(size, Real) or not isfinite(size) or size == 0:
        raise LogitkitError(
            f"The units of {quote(name)} cannot be {quote(size)}. Give a number other than 0."
        )


def unit_multipliers(fit: Model, units: Mapping[str, float]) -> Vector:
    """Each coefficient's multiplier: a product takes the units of all its numbers."""
    check_mapping("units", units, '{"age": 10}')
    predictors = fit.spec.predictors.items()
    numeric = [name for name, p in predictors if p.levels is None and not p.expression.is_basis]
    for name, size in units.items():
        check_units(name, size)
        if name not in numeric:
            hint = suggestion(str(name), numeric, "numeric terms")
            raise LogitkitError(
                f"units names {quote(name)}, which is not a plain numeric term. {hint} For a "
                "transformed variable, use contrast()."
            )
    multipliers = np.ones(len(fit.names))
    for term in fit.spec.terms:
        for predictor in term.predictors:
            multipliers[fit.positions(term.columns)] *= units.get(predictor.name, 1)
    return multipliers
