"""All that is needed to turn new rows into a design matrix. It holds no rows."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logitkit.base.errors import LogitkitError
from logitkit.base.options import Coding
from logitkit.base.words import label, quote, quotes, suggestion
from logitkit.data.checks import checked_levels, find_level, numbers, require_level
from logitkit.data.columns import as_factor
from logitkit.design.coding import assemble
from logitkit.design.evaluate import Evaluator
from logitkit.design.expressions import Expression
from logitkit.design.formula import Formula
from logitkit.design.layout import Predictor, Term, column_names, lay_out, numeric_predictor
from logitkit.design.response import Response, Roles
from logitkit.rows.frame import Column, Factor, Frame
from logitkit.rows.matrix import DesignMatrix


@dataclass(frozen=True, eq=False)
class Spec:
    formula: Formula
    response: Response
    roles: Roles
    predictors: Mapping[str, Predictor]
    coding: Coding
    state: dict[str, Any]
    """What each transform has learnt."""

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """The intercept is not among them."""
        return lay_out(self.formula, tuple(self.predictors.values()))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the design's columns."""
        return column_names(self.terms, self.formula.intercept, self.coding)

    def values(
        self,
        frame: Frame,
        *,
        strict: bool = True,
        only: Container[str] | None = None,
        extend: bool = False,
    ) -> Frame:
        """The predictors' values from the variables. A new level is refused, or else missing.

        `extend` lets a B-spline go past its bounds, as a derivative at a bound needs.
        """
        evaluator = Evaluator(frame, self.state, extend=extend)
        columns = {
            name: _conform(predictor, evaluator.column(predictor.expression), strict)
            for name, predictor in self.predictors.items()
            if only is None or name in only
        }
        return Frame(columns, frame.n)

    def matrix(self, values: Frame) -> DesignMatrix:
        """The design matrix of complete `values`."""
        effect = self.coding == "effect"
        return assemble(self.terms, values, intercept=self.formula.intercept, effect=effect)


def learn_predictors(
    formula: Formula, values: Frame, n: float, reference: Mapping[str, object], coding: Coding
) -> tuple[dict[str, Predictor], Frame]:
    """Each predictor's levels or width, from complete values that stand for n rows."""
    predictors, columns, unclaimed = {}, {}, dict(reference)
    for name, expression in formula.predictors.items():
        column = values[name]
        if isinstance(column, Factor) and not column.is_boolean:
            column = checked_levels(name, column, n)
            if len(column.levels) < 2:
                raise LogitkitError(
                    f"{quote(name)} is {quote(column.levels[0])} in every row used, so it has no "
                    "effect to estimate. Leave it out of the formula."
                )
            base = len(column.levels) - 1 if coding == "effect" else 0
            for key in _aliases(expression):
                if key in reference:
                    base = require_level(name, column.levels, reference[key], "The reference")
                    unclaimed.pop(key, None)
            predictors[name] = Predictor(expression, column.levels, base)
        else:
            column = numbers(name, column)
            predictors[name] = numeric_predictor(expression, column[:1].size)
        columns[name] = column
    for key in unclaimed:
        factors = [name for name, p in predictors.items() if p.levels is not None]
        hint = suggestion(str(key), factors, "factors")
        raise LogitkitError(
            f"reference names {quote(key)}, which is not a factor in the formula. "
            + (f"Write C({key}) to make it one." if key in formula.variables else hint)
        )
    return predictors, Frame(columns, values.n)


def _aliases(expression: Expression) -> tuple[str, ...]:
    """What a user may call a factor: "rank" for C(rank), too."""
    return (*expression.columns[:1], expression.text)


def _conform(predictor: Predictor, column: Column, strict: bool) -> Column:
    levels = predictor.levels
    if levels is None:
        return numbers(predictor.name, column)
    factor = as_factor(column)
    if factor.levels == levels:
        return factor
    factor = factor.without_unused()
    position = {label(level): j for j, level in enumerate(levels)}
    codes = []
    for level in factor.levels:
        code = position[label(level)] if label(level) in position else find_level(levels, level)
        if code is None and strict:
            raise LogitkitError(
                f"{quote(predictor.name)} has the level {quote(level)}, which the model has not "
                f"seen. Recode it as {quotes(levels, 'or')}, or leave those rows out."
            )
        codes.append(-1 if code is None else code)
    return factor.recode(np.array(codes, dtype=int), levels)
