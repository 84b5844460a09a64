"""Direct tests of the two ways in which a linear predictor is usually wrong."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_choice
from logitkit.base.progress import tracked
from logitkit.base.words import in_formula, quote, suggestion
from logitkit.design.expressions import Expression, parse_expression
from logitkit.design.formula import right_side
from logitkit.design.functions import SPLINES, learn
from logitkit.design.layout import Term
from logitkit.estimate.model import Model
from logitkit.estimate.refit import refit_formula
from logitkit.rows.frame import Column, Factor
from logitkit.stats import hypotheses

Test: TypeAlias = Literal["lr", "wald"]
Addition: TypeAlias = tuple[Expression, ...]

KNOTS = 4
# Each test is a fit, whose time grows with the square of its width.
MOST_PAIRS = 2_000
WIDEST_PRODUCT = 500


def linearity(
    fit: Model, variables: Iterable[str] | str | None = None, *, test: Test = "lr"
) -> pd.DataFrame:
    """For each numeric variable, the test for adding `rcs(variable, 4)` to the model.

    A small p says that its effect is not the line, or the transform, that the formula gives it.
    A variable with 3 to 5 values is added as a factor. One with 2 values, or one that has a
    spline already, is not tested. With sampling weights or clusters, use test="wald".
    """
    _check(fit, test)
    chosen = _chosen(_numeric_variables(fit), variables, "variables that can be tested")
    return _test_additions(fit, {name: _spline(fit, name) for name in chosen}, test, "variable")


def interactions(
    fit: Model, terms: Iterable[str] | str | None = None, *, test: Test = "lr"
) -> pd.DataFrame:
    """For each pair of main effects, the test for adding their product, and that alone.

    With `terms`, only the pairs that hold one of them are tested. Products that the model has
    already, and those of two transforms of one variable, are not. The p-values are not adjusted
    for their number. A product that cannot be fitted, or has over 500 columns, is nan.
    """
    _check(fit, test)
    mains = {term.name: term for term in fit.spec.terms if len(term.predictors) == 1}
    chosen = set(_chosen(mains, terms, "main effects"))
    present = {frozenset(p.name for p in term.predictors) for term in fit.spec.terms}
    additions: dict[str, Addition | None] = {}
    for a, b in combinations(mains.values(), 2):
        pair, product = frozenset((a.name, b.name)), (_expression(a), _expression(b))
        is_new = pair not in present and set(product[0].columns).isdisjoint(product[1].columns)
        if is_new and pair & chosen:
            is_narrow = len(a.columns) * len(b.columns) <= WIDEST_PRODUCT
            additions[f"{a.name}:{b.name}"] = product if is_narrow else None
        if len(additions) > MOST_PAIRS:
            raise LogitkitError(
                f"There are over {MOST_PAIRS:,} pairs to fit. Name the terms of interest, as in "
                f"interactions([{quote(a.name)}])."
            )
    return _test_additions(fit, additions, test, "pair")


def _check(fit: Model, test: Test) -> None:
    check_choice("test", test, Test)
    if test == "lr" and fit.why_no_likelihood_tests:
        raise LogitkitError(f'{fit.why_no_likelihood_tests} Give test="wald".')
    fit.sample.compact.sum(len)  # any pass refuses if the rows are gone or have been edited


def _chosen(known: Iterable[str], names: Iterable[str] | str | None, kind: str) -> list[str]:
    known = list(known)
    is_many = isinstance(names, Iterable) and not isinstance(names, str)
    chosen: list[Any] = known if names is None else list(names) if is_many else [names]
    for name in chosen:
        if name not in known:
            hint = suggestion(str(name), known, kind)
            raise LogitkitError(f"{quote(name)} is not among the {kind}. {hint}")
    return chosen


def _expression(main_effect: Term) -> Expression:
    return main_effect.predictors[0].expression


def _numeric_variables(fit: Model) -> list[str]:
    """The variables that act as numbers, take over two values, and have no spline."""
    frame = fit.sample.kinds
    numeric = [p.expression for p in fit.spec.predictors.values() if p.levels is None]
    nodes = (node for expression in numeric for node in expression.walk())
    curved = {c for n in nodes if n.kind == "learn" and n.value in SPLINES for c in n.columns}
    names = (c for e in numeric if e.kind not in ("compare", "logic") for c in e.columns)
    return [n for n in dict.fromkeys(names) if n not in curved and _has_middle(frame[n])]


def _has_middle(x: Column) -> bool:
    return not isinstance(x, Factor) and bool(((x > x.min()) & (x < x.max())).any())


def _spline(fit: Model, name: str) -> Addition:
    x, spelled = np.asarray(fit.sample.kept.frame[name], dtype=float), in_formula(name)
    values = np.unique(x)
    if len(values) < KNOTS + 2:
        return (parse_expression(f"C({spelled})"),)
    roles = fit.spec.roles
    sizes = [fit.sample.kept.frame[role] for role in (roles.freq, roles.trials) if role]
    try:
        counts = np.prod(np.array(sizes, dtype=float), axis=0) if sizes else None
        knots = learn("rcs", x, counts, {"knots": KNOTS})["knots"]
    except ValueError:
        # Most rows share a value, or there are too many trials to list: count each value once.
        knots = learn("rcs", values, None, {"knots": KNOTS})["knots"]
    return (parse_expression(f"rcs({spelled}, {knots})"),)


def _test_additions(
    fit: Model, additions: Mapping[str, Addition | None], test: Test, kind: str
) -> pd.DataFrame:
    tests: dict[str, tuple[float, int]] = {}
    for name, addition in tracked(additions.items(), f"Testing each {kind}", len(additions)):
        try:
            tests[name] = (np.nan, 0) if addition is None else _test_addition(fit, addition, test)
        except LogitkitError:  # the larger model cannot be fitted, which says nothing of the others
            tests[name] = np.nan, 0
    return hypotheses.test_table(tests).rename_axis(kind)


def _test_addition(fit: Model, addition: Addition, test: Test) -> tuple[float, int]:
    formula = fit.spec.formula
    # A spline holds its variable's own line. Left in, that would be aliased, which is slow.
    is_spline = len(addition) == 1 and addition[0].is_basis
    line = [addition[0].args[0].text] if is_spline else None
    terms = [term for term in formula.terms if [part.text for part in term] != line]
    larger = refit_formula(fit, right_side([*terms, addition], formula.intercept))
    df = larger.k - fit.k
    if not df:
        return 0.0, 0
    if test == "lr" and fit.options.method == "ml" and fit.options.dispersion is None:
        return max(2 * (larger.solution.loglik - fit.solution.loglik), 0.0), df
    # Otherwise the smaller model must be fitted under the larger one's penalty or dispersion.
    known = {term.name for term in fit.spec.terms}
    added = larger.slopes(*(term for term in larger.spec.terms if term.name not in known))
    functions = np.eye(len(larger.names))[added[-df:]]
    return hypotheses.statistic(larger, functions, 0.0, test), df
