"""The variables behind the terms: finding one by name, and setting it to chosen values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from logitkit.base.arrays import Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_mapping
from logitkit.base.words import Level, kind_of, quote, suggestion
from logitkit.data.checks import numbers, require_level
from logitkit.data.columns import from_values
from logitkit.design.expressions import Expression
from logitkit.design.layout import Predictor, Term
from logitkit.estimate.model import Model
from logitkit.rows.block import Block
from logitkit.rows.frame import Column, Factor
from logitkit.rows.protocol import collect


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    predictors: tuple[Predictor, ...]
    """Those that are made from it."""
    terms: tuple[Term, ...]
    levels: tuple[Level, ...] | None
    """None for a number."""
    reference: int
    factor_name: str
    """As its coefficients spell it, such as C(rank)."""
    is_estimated: bool

    @property
    def is_linear(self) -> bool:
        """Whether one more unit has the same effect wherever it starts."""
        once = all(sum(p in self.predictors for p in t.predictors) == 1 for t in self.terms)
        return once and all(_is_affine(p.expression) for p in self.predictors)

    @property
    def partners(self) -> tuple[str, ...]:
        """The other variables that its effect depends on."""
        names = (c for t in self.terms for p in t.predictors for c in p.expression.columns)
        return tuple(name for name in dict.fromkeys(names) if name != self.name)

    def column(self, values: Sequence[object], option: str) -> Column:
        """These values, as a column of this variable."""
        if self.levels is not None:
            codes = [require_level(self.name, self.levels, value, option) for value in values]
            return Factor(np.array(codes, dtype=np.intp), self.levels, declared=True)
        column = from_values(self.name, list(values))
        if isinstance(column, Factor) and not column.is_boolean:
            return column if self._is_text else numbers(self.name, column)
        column = numbers(self.name, column)
        if not np.isfinite(column).all():
            raise LogitkitError(f"{option} must give {quote(self.name)} finite values.")
        return column

    @property
    def _is_text(self) -> bool:
        nodes = (node for p in self.predictors for node in p.expression.walk())
        return any(node.kind == "constant" and isinstance(node.value, str) for node in nodes)


def variable(fit: Model, name: str) -> Variable:
    spec = fit.spec
    if not isinstance(name, str):
        raise LogitkitError(f"A variable is given by its name, and this is {kind_of(name)}.")
    known = spec.predictors.get(name)
    if known is not None and _factor_of(known):
        name = known.expression.columns[0]
    if name not in spec.formula.variables:
        hint = suggestion(name, spec.formula.variables, "variables")
        raise LogitkitError(f"The model has no variable {quote(name)}. {hint}")
    predictors = tuple(p for p in spec.predictors.values() if name in p.expression.columns)
    terms = tuple(t for t in spec.terms if any(p in predictors for p in t.predictors))
    is_estimated = bool(len(fit.slopes(*terms)))
    for p in predictors:
        if _factor_of(p):
            return Variable(name, predictors, terms, p.levels, p.reference, p.name, is_estimated)
    levels = None
    if fit.held is not None and isinstance(column := fit.held.kinds[name], Factor):
        levels = None if column.is_boolean else column.without_unused().levels
    return Variable(name, predictors, terms, levels, 0, name, is_estimated)


def estimated_variable(fit: Model, name: str) -> Variable:
    found = variable(fit, name)
    if not found.is_estimated:
        constant = "" if fit.strata is None else "is constant within sets, or "
        raise LogitkitError(
            f"{quote(name)} has no estimate: it {constant}depends on earlier terms. Leave out "
            "those that it repeats."
        )
    return found


def few_values(fit: Model, found: Variable, most: int = 12) -> tuple[Level, ...]:
    """A factor's levels, or the values of a number that takes only a few."""
    if found.levels is not None:
        return found.levels
    values = np.unique(collect(fit.sample.compact, _some_values, found.name, most + 1))
    if len(values) > most:
        raise LogitkitError(
            f"{quote(found.name)} takes many values. Choose some, as in "
            f"at={{{quote(found.name)}: [{values[0]:g}, {values[-1]:g}]}}."
        )
    return tuple(int(v) if v.is_integer() else v for v in values.tolist())


def _some_values(block: Block, name: str, count: int) -> Vector:
    assert block.frame is not None
    values = np.unique(numbers(name, block.frame[name]))
    return np.append(values[:count], values[-1:])


def is_zero_or_one(fit: Model, name: str) -> bool:
    return bool(np.isin(collect(fit.sample.compact, _some_values, name, 3), (0, 1)).all())


def settings(fit: Model, at: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    """`at`, by each variable's own name and with a list of values for each."""
    check_mapping("at", {} if at is None else at, '{"sex": "F"}')
    chosen = {}
    for name, values in (at or {}).items():
        is_single = isinstance(values, str) or not hasattr(values, "__iter__")
        chosen[variable(fit, name).name] = listed = [values] if is_single else list(values)
        if not listed:
            raise LogitkitError(f"at gives no value for {quote(name)}. Give at least one.")
    return chosen


def pair(found: Variable, compare: Sequence[object] | None) -> tuple[object, object] | None:
    """The two values to compare. A factor of two levels needs none: its reference is second."""
    if compare is not None:
        if isinstance(compare, str) or not hasattr(compare, "__len__") or len(compare) != 2:
            raise LogitkitError(f"compare cannot be {quote(compare)}. Give two values, as (a, b).")
        first, second = compare
        return first, second
    if found.levels is None:
        return None
    base = found.levels[found.reference]
    other = next(level for level in found.levels if level != base)
    if len(found.levels) > 2:
        raise LogitkitError(
            f"{quote(found.name)} has {len(found.levels)} levels. Choose two, as in "
            f"compare=({quote(other)}, {quote(base)})."
        )
    return other, base


def _factor_of(predictor: Predictor) -> bool:
    """Whether the predictor is a factor whose levels are one column's own values."""
    node = predictor.expression
    return bool(predictor.levels) and all(n.kind in ("column", "factor") for n in node.walk())


def _is_affine(node: Expression) -> bool:
    varying = [arg for arg in node.args if arg.columns]
    if node.kind == "column" or not varying:
        return True
    is_affine_step = {
        "multiply": len(varying) == 1,
        "divide": not node.args[-1].columns,
    }.get(node.value, node.value in ("add", "subtract", "negative", "center", "scale"))
    return is_affine_step and all(map(_is_affine, varying))
