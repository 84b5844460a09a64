"""The numbers behind the findings: each comparison's difference in the linear predictor."""

from collections.abc import Mapping, Sequence
from math import inf, isfinite, isinf
from typing import Any, NamedTuple

import numpy as np

from logitkit.base.arrays import Integers, Matrix
from logitkit.base.options import Interval, check_level
from logitkit.base.words import Level, label
from logitkit.estimate.model import Model
from logitkit.present.limits import shown_limits
from logitkit.present.prose.comparisons import (
    Comparison,
    Subject,
    check_subject_units,
    comparisons,
    subjects,
)
from logitkit.rows.block import Block
from logitkit.rows.frame import Column, Factor, Frame, missing


class Result(NamedTuple):
    """A difference in the linear predictor."""

    comparison: Comparison
    key: Any
    """Which of the model's equations."""
    estimate: float
    lower: float
    upper: float

    @property
    def strength(self) -> float:
        """The estimate in widths of its interval."""
        if isinf(self.estimate):
            return 0.0 if self.lower <= 0 <= self.upper else inf
        width = self.upper - self.lower
        return abs(self.estimate) / width if isfinite(width) and width > 0 else 0.0


def results(
    fit: Model,
    *,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> dict[Subject, list[Result]]:
    """Every subject, with the estimates that its paragraph will speak of."""
    check_level(level)
    everyone, units = subjects(fit), {} if units is None else units
    check_subject_units(units, everyone)
    wanted = [c for s in everyone for c in comparisons(fit, s, everyone, units.get(s.name))]
    found: dict[Subject, list[Result]] = {subject: [] for subject in everyone}
    if wanted:
        rows = _design_differences(fit, wanted)
        rows[~np.isfinite(rows).all(axis=1)] = 0
        equations = [
            (comparison, key, function)
            for comparison, row in zip(wanted, rows, strict=True)
            for key, function in fit.equations(row).items()
        ]
        functions = np.array([function for *_, function in equations])
        # A row of zeros stands for a comparison that the formula leaves undefined or empty.
        usable = functions.any(axis=1)
        numbers, functions = np.full((len(functions), 3), np.nan), functions[usable]
        numbers[usable] = shown_limits(fit, functions, fit.linear(functions), ci, level)
        for (comparison, key, _), row in zip(equations, numbers.tolist(), strict=True):
            found[comparison.subject].append(Result(comparison, key, *row))
    return found


def _design_differences(fit: Model, wanted: Sequence[Comparison]) -> Matrix:
    """For each comparison, one row of the design less the other; nan where one is undefined."""
    settings = [{**c.where, c.subject: value} for c in wanted for value in (c.to, c.start)]
    # Subjects outside a comparison cancel, so any row can supply them.
    frame = fit.sample.compact.each(_first_row)[0].take(np.zeros(len(settings), dtype=np.intp))
    places: dict[Subject, dict[int, Level]] = {}
    for row, setting in enumerate(settings):
        for subject, value in setting.items():
            places.setdefault(subject, {})[row] = value

    def put(into: Frame, *, raw: bool) -> Frame:
        own = {s.expression.text: p for s, p in places.items() if raw == _is_raw(s)}
        return into.assign({name: _with(into[name], values) for name, values in own.items()})

    values = put(fit.spec.values(put(frame, raw=True), strict=False), raw=False)
    gaps = [gap for each in values.columns.values() if (gap := missing(each)) is not None]
    with np.errstate(invalid="ignore"):
        x = fit.spec.matrix(values).dense()
        x = np.where(np.logical_or.reduce([np.zeros(len(x), bool), *gaps])[:, None], np.nan, x)
        return x[::2] - x[1::2]


def _is_raw(subject: Subject) -> bool:
    return subject.expression.kind == "column"


def _first_row(block: Block) -> Frame:
    assert block.frame is not None
    return block.frame.take(slice(1))


def _with(old: Column, values: Mapping[int, Level]) -> Column:
    rows: Integers = np.array(list(values))
    if isinstance(old, Factor):
        codes, position = old.codes.copy(), {label(v): j for j, v in enumerate(old.levels)}
        codes[rows] = [position[label(value)] for value in values.values()]
        return Factor(codes, old.levels, old.declared)
    new = old.astype(float)
    new[rows] = list(values.values())
    return new
