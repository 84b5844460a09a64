"""The numbers of a paper's table of crude and adjusted odds ratios."""

from collections.abc import Collection, Mapping
from functools import cache
from math import prod

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Integers, Matrix
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Interval
from logitkit.base.words import Level, label
from logitkit.design.formula import right_side
from logitkit.design.layout import Predictor, Term
from logitkit.design.spec import Spec
from logitkit.estimate.conditional import ConditionalModel
from logitkit.estimate.model import Model
from logitkit.estimate.multilevel import NominalModel, OrdinalModel
from logitkit.estimate.refit import refit_formula
from logitkit.likelihoods.levels import level_codes
from logitkit.likelihoods.protocol import Likelihood
from logitkit.rows.block import Block
from logitkit.rows.frame import Factor
from logitkit.stats.hypotheses import statistic, test_table
from logitkit.stats.odds_ratios import odds_ratios

RATIO = ("odds_ratio", "lower", "upper", "p")
REFERENCE = (1.0, np.nan, np.nan, np.nan)
CURVE = "joint test"


def ratio_table(
    fit: Model,
    curves: Collection[str],
    *,
    crude: bool,
    ci: Interval | None,
    units: Mapping[str, float],
    level: float,
) -> pd.DataFrame:
    """By term and level, after the equation if there are several.

    The terms named in `curves` get a test and no odds ratio.
    """
    if not ((fit.spec.formula.intercept or fit.strata) and fit.spec.terms):
        raise LogitkitError(
            "A table of odds ratios needs a model with an intercept and a term. Add them."
        )

    @cache
    def alone(variables: frozenset[str]) -> tuple[Model, pd.DataFrame]:
        # The terms of one curve, such as age and its square, stay together.
        terms = [t for t in fit.spec.formula.terms if len(t) == 1 and {*t[0].columns} == variables]
        model = refit_formula(fit, right_side(terms))
        own = {name: size for name, size in units.items() if name in model.spec.predictors}
        return model, odds_ratios(model, ci, units=own, level=level)

    adjusted = fit, odds_ratios(fit, ci, units=units, level=level)
    kind, equations = _equations(fit)
    parts = {}
    for term, cells in zip(fit.spec.terms, _term_counts(fit), strict=True):
        is_main, is_curve = len(term.predictors) == 1, term.name in curves
        has_levels = not (is_curve or np.isnan(cells).any() or term.name in units)
        if is_main and not has_levels:
            cells = np.array([fit.counts.outcomes], dtype=float)
        names = [CURVE] if is_curve else _row_names(fit, term, has_levels, units)
        cells = np.broadcast_to(cells, (len(names), len(fit.counts.outcomes)))
        is_matched = isinstance(fit, ConditionalModel) and fit.is_matched_on(term)
        sides = {} if is_matched else {"": adjusted}
        if crude and is_main and sides:
            sides["crude_"] = alone(frozenset(term.predictors[0].expression.columns))
        tests = {prefix: _curve(side[0], term, ci) for prefix, side in sides.items() if is_curve}
        for j, equation in enumerate(equations):
            columns = _count_columns(fit, cells, j)
            for prefix, side in sides.items():
                values = tests[prefix] if is_curve else _ratios(*side, term, j, has_levels)
                columns |= {prefix + name: v for name, v in zip(RATIO, values.T, strict=True)}
            parts[equation, term.name] = pd.DataFrame(columns, names)
    keys = [(equation, term.name) for equation in equations for term in fit.spec.terms]
    table = pd.concat(parts, keys=keys, names=[kind, "variable", "level"])
    counted = [name for name in table if name.removeprefix("crude_") not in RATIO]
    table = table.reindex(columns=[*counted, *(f"crude_{name}" for name in RATIO if crude), *RATIO])
    if table["n"].notna().all():
        table = table.astype(dict.fromkeys(counted, np.int64))
    return table if kind else table.droplevel(0)


def _equations(fit: Model) -> tuple[str, list[Level]]:
    """What tells the equations apart, if a term can have several odds ratios, and their names."""
    if isinstance(fit, NominalModel):
        return "outcome", [level for level in fit.levels if level != fit.base]
    if isinstance(fit, OrdinalModel) and fit.nonproportional:
        return "threshold", [*fit.thresholds]
    return "", [""]


def _count_columns(fit: Model, cells: Matrix, equation: int) -> dict[str, Array]:
    """`cells` has a column for each level of the response."""
    n = cells.sum(axis=1)
    if isinstance(fit, NominalModel):
        family = fit.likelihood
        return {"events": cells[:, family.others[equation]], "base": cells[:, family.base], "n": n}
    if isinstance(fit, OrdinalModel) and not fit.nonproportional:
        return {f"n_{label(own)}": cells[:, j] for j, own in enumerate(fit.levels)} | {"n": n}
    return {"events": cells[:, equation + 1 :].sum(axis=1), "n": n}


def _term_counts(fit: Model) -> list[Matrix]:
    """For each term, its levels by the response's; nan unless it is a factor, or 0 and 1."""
    # A conditional fit's compact rows lack the uninformative sets.
    rows = fit.sample.rows if fit.strata else fit.sample.compact
    counts = rows.sum(_level_counts, fit.spec, fit.likelihood)
    ends = np.cumsum([len(p.levels or (0, 1)) for p in _main_effects(fit.spec)], dtype=int)
    products = [np.full((1, 1), np.nan)] * (len(fit.spec.terms) - len(ends))
    return [*np.split(counts, ends)[:-1], *products]


def _main_effects(spec: Spec) -> list[Predictor]:
    """They are the first terms."""
    return [term.predictors[0] for term in spec.terms if len(term.predictors) == 1]


def _level_counts(block: Block, spec: Spec, family: Likelihood) -> Matrix:
    assert block.frame is not None
    values, width = spec.values(block.frame), len(spec.response.levels) or 2
    parts = [np.empty((0, width))]
    for predictor in _main_effects(spec):
        column, n_codes = values[predictor.name], len(predictor.levels or (0, 1))
        if isinstance(column, Factor):
            codes = column.codes
        elif predictor.width == 1 and ((column == 0) | (column == 1)).all():
            codes = column.ravel()
        else:
            parts.append(np.full((2, width), np.nan))
            continue
        parts.append(_crossed(block, family, codes.astype(np.intp), n_codes, width))
    return np.concatenate(parts)


def _crossed(block: Block, family: Likelihood, codes: Integers, n_codes: int, width: int) -> Matrix:
    """The trials at each code, by the `width` levels of the response."""
    if block.trials is not None:
        return np.column_stack([np.bincount(codes, n, n_codes) for n in family.outcomes(block).T])
    cells = np.bincount(codes * width + level_codes(block), block.size(), n_codes * width)
    return cells.reshape(n_codes, width).astype(float)


def _row_names(fit: Model, term: Term, has_levels: bool, units: Mapping[str, float]) -> list[str]:
    if len(term.predictors) > 1 and any(p.levels for p in term.predictors):
        return [fit.spec.names[j] for j in term.columns]
    if not has_levels:
        return [f"per {label(prod(units.get(p.name, 1) for p in term.predictors))}"]
    predictor = term.predictors[0]
    node = predictor.expression
    column = fit.sample.kinds[node.columns[0]] if node.kind == "column" else None
    is_boolean = isinstance(column, Factor) or node.kind in ("compare", "logic")
    return [label(level) for level in predictor.levels or ((False, True) if is_boolean else (0, 1))]


def _own(model: Model, term: Term) -> Term:
    return next(other for other in model.spec.terms if other.name == term.name)


def _ratios(model: Model, table: pd.DataFrame, term: Term, equation: int, levels: bool) -> Matrix:
    # A proportional slope is the same in every equation.
    own = [model.positions([j]).take(equation, mode="clip") for j in _own(model, term).columns]
    values = table.loc[model.names[own], list(RATIO)].to_numpy()
    return np.insert(values, term.predictors[0].reference, REFERENCE, 0) if levels else values


def _curve(model: Model, term: Term, ci: Interval | None) -> Matrix:
    functions = np.eye(len(model.names))[model.slopes(_own(model, term))]
    is_profile = (ci or model.default_interval) == "profile"
    chisq = statistic(model, functions, 0.0, "lr" if is_profile else "wald")
    return np.array([[np.nan] * 3 + [test_table({CURVE: (chisq, len(functions))})["p"].iloc[0]]])
