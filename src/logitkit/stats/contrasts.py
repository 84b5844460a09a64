"""Odds ratios between chosen values of a variable, through interactions and curves."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix, Vector
from logitkit.base.distributions import chi_square_p
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Interval
from logitkit.base.words import join, quote, quotes
from logitkit.design.formula import right_side, spelling
from logitkit.estimate.model import Model
from logitkit.estimate.refit import refit_formula
from logitkit.rows.frame import Column, Factor, Frame
from logitkit.stats.coefficients import interval_columns
from logitkit.stats.hypotheses import independent, statistic
from logitkit.stats.odds_ratios import check_units, exponentiated, require_logit
from logitkit.stats.variables import (
    Variable,
    estimated_variable,
    few_values,
    pair,
    settings,
    variable,
)


def contrast(
    fit: Model,
    name: str,
    compare: Sequence[object] | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    units: float = 1,
    ci: Interval | None = None,
    level: float = 0.95,
) -> pd.Series:
    """The odds at `compare[0]` over the odds at `compare[1]`, with other variables held fixed.

    Without `compare`, a number is raised by `units` and a factor of two levels is compared with
    its reference. `at` must give a value to each variable that this one interacts with. A model
    with several equations gives a table, with a row for each.

    >>> import logitkit as lk
    >>> fit = lk.logistic("vote ~ rcs(age, 4) + ideology", lk.example(), event="Dole")
    >>> list(fit.contrast("age", compare=(65, 25)).index)
    ['odds_ratio', 'lower', 'upper', 'p']
    """
    require_logit(fit)
    equations = fit.equations(
        design_difference(fit, estimated_variable(fit, name), compare, at, units)
    )
    table = _ratios(fit, np.array(list(equations.values())), ci, level)
    if list(equations) != [None]:
        return table.set_axis(list(equations))
    if table.iloc[0].isna().all():
        raise LogitkitError(
            f"The data do not determine this odds ratio of {quote(name)}: no rows have one of "
            "the combinations compared, or they are separated. Compare other values."
        )
    return table.iloc[0].rename(name)


def subgroups(
    fit: Model,
    name: str,
    by: str,
    compare: Sequence[object] | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    units: float = 1,
    ci: Interval | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """`contrast` at each level of `by`, and `p_interaction`, the test that these are all equal.

    The test is Wald's, or with `ci="profile"` the likelihood ratio. If the model lacks the
    interaction of the two variables, it is refitted with it. For a number, give `by` its values
    in `at`. Without `compare`, a factor of several levels has a row for each against its reference.
    """
    require_logit(fit)
    focus, group = estimated_variable(fit, name), variable(fit, by)
    if focus.name == group.name:
        raise LogitkitError(f"{quote(name)} cannot be split by itself. Choose another for by.")
    if group.name not in focus.partners:
        formula = fit.spec.formula
        products = (
            spelling(a.expression, b.expression) for a in focus.predictors for b in group.predictors
        )
        fit = refit_formula(
            fit, " + ".join([right_side(formula.terms, formula.intercept), *products])
        )
        focus = variable(fit, name)
    others = settings(fit, at)
    values = others.pop(group.name, None) or few_values(fit, group)
    axes, pairs = [pd.Index(values, name=group.name)], [compare]
    if compare is None and focus.levels and len(focus.levels) > 2:
        base = focus.levels[focus.reference]
        axes.append(pd.Index([v for v in focus.levels if v != base], name=focus.name))
        pairs = [(v, base) for v in axes[-1].tolist()]
    each = [
        fit.equations(design_difference(fit, focus, ends, others | {by: v}, units))
        for v, ends in product(values, pairs)
    ]
    if list(each[0]) != [None]:
        axes.append(pd.Index(list(each[0])))
    index = pd.MultiIndex.from_product(axes) if len(axes) > 1 else axes[0]
    functions = np.array([list(equations.values()) for equations in each])
    flat = functions.reshape(len(index), -1)
    table = _ratios(fit, flat, ci, level).set_axis(index)
    # Each ratio is compared among the subgroups that determine it.
    grid = flat.reshape(len(values), -1, flat.shape[1]).swapaxes(0, 1)
    known = fit.is_estimable(flat).reshape(len(values), -1).T
    gaps = np.vstack([same[ok][1:] - same[ok][:1] for same, ok in zip(grid, known, strict=True)])
    return table.assign(p_interaction=_equality_p(fit, gaps, ci))


def _equality_p(fit: Model, gaps: Matrix, ci: Interval | None) -> float:
    gaps = gaps * ~fit.is_aliased
    gaps = gaps[gaps.any(axis=1)]
    if not len(gaps):
        return np.nan
    gaps, _ = independent(gaps, np.zeros(len(gaps)))
    is_profile = (ci or fit.default_interval) == "profile"
    return float(chi_square_p(statistic(fit, gaps, 0.0, "lr" if is_profile else "wald"), len(gaps)))


def _ratios(fit: Model, functions: Matrix, ci: Interval | None, level: float) -> pd.DataFrame:
    columns = interval_columns(fit, functions, fit.linear(functions), ci, level)
    ratios = exponentiated(columns)
    del ratios["percent_change"]
    return pd.DataFrame(ratios)


def design_difference(
    fit: Model,
    focus: Variable,
    compare: Sequence[object] | None,
    at: Mapping[str, Any] | None,
    units: float,
) -> Vector:
    """The first row of the design less the second."""
    chosen = settings(fit, at)
    if several := [name for name, values in chosen.items() if len(values) > 1]:
        raise LogitkitError(f"at must give {quote(several[0])} one value. See subgroups().")
    if unset := [name for name in focus.partners if name not in chosen]:
        example = join((f"{quote(name)}: ..." for name in unset), ",").replace(" , ", ", ")
        raise LogitkitError(
            f"The odds ratio of {quote(focus.name)} depends on {quotes(unset)}. Say where, with "
            f"at={{{example}}}."
        )
    check_units(focus.name, units)
    ends = pair(focus, compare)
    if ends is not None and units != 1:
        raise LogitkitError("units is for a number without compare. Leave one of them out.")
    if ends is None:
        if focus.name not in chosen and not focus.is_linear:
            raise LogitkitError(
                f"{quote(focus.name)} acts through a curve, so its odds ratio depends on where "
                "it starts. Give two values, as compare=(new, old)."
            )
        start = np.asarray(focus.column(chosen.get(focus.name, [0]), "at"))[0]
        ends = start + units, start

    columns = {name: variable(fit, name).column(chosen[name] * 2, "at") for name in focus.partners}
    frame = Frame(columns | {focus.name: focus.column(ends, "compare")}, 2)
    used = {p.name for term in focus.terms for p in term.predictors}
    idle: dict[str, Column] = {
        name: Factor(np.zeros(2, dtype=int), p.levels) if p.levels else np.zeros((2, p.width))
        for name, p in fit.spec.predictors.items()
    }
    first, second = fit.spec.matrix(
        Frame(idle, 2).assign(fit.spec.values(frame, only=used).columns)
    ).dense()
    if not np.isfinite([first, second]).all():
        raise LogitkitError(
            f"The formula has no value where {quote(focus.name)} is {quotes(ends, 'or')}."
        )
    if (first == second).all():
        raise LogitkitError(f"The model does not tell {quotes(ends)} apart. Compare other values.")
    return first - second
