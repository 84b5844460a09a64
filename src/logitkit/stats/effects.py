"""Effects on the scale of probability: marginal effects, predictive margins and risk ratios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_choice
from logitkit.base.progress import progress
from logitkit.base.words import label, quote
from logitkit.data.checks import numbers
from logitkit.estimate.model import BinaryModel, Model
from logitkit.estimate.parameters import Linear
from logitkit.rows.block import Block
from logitkit.rows.frame import Column
from logitkit.rows.protocol import Rows
from logitkit.stats.coefficients import ESTIMATED, wald_columns
from logitkit.stats.counterfactual import Averager, Scene, observed_scenes, repeated, scene_at_means
from logitkit.stats.r2 import base_rate
from logitkit.stats.variables import (
    Variable,
    estimated_variable,
    few_values,
    is_zero_or_one,
    pair,
    settings,
    variable,
)

Kind: TypeAlias = Literal["average", "means", "base_rate"]

# A central difference over this share of a natural scale is right to about nine digits.
STEP = 1e-5
JUMPS = ("sign", "floor", "ceil", "trunc", "rint", "round", "mod", "floor_divide", "heaviside")
STEEP_AT_ZERO = ("log", "log2", "log10", "log1p", "sqrt", "cbrt", "reciprocal", "divide", "power")
LARGEST_GRID = 10_000


def marginal_effects(fit: Model, kind: Kind = "average", *, level: float = 0.95) -> pd.DataFrame:
    """How the probability changes with each variable, through all its terms.

    A number gets a slope, even if it is only 0 or 1; a factor gets each level less its
    reference. `"average"` averages over the trials, `"means"` sets every other variable to its
    mean (a factor's indicators too, as Stata does), and `"base_rate"` is b·ȳ(1 - ȳ) for the
    logit. Errors are by the delta method. A row is nan where the data do not determine it, and
    for a number that acts through a jump, such as I(age > 65): use `margins` there.
    """
    check_choice("kind", kind, Kind)
    averager = Averager.of(fit)
    if kind == "base_rate":
        averager = replace(averager, measure=_tangent(fit))
    observed = observed_scenes(fit)
    scenes = scene_at_means(fit) if kind == "means" else observed
    variables = [variable(fit, name) for name in fit.spec.formula.variables]
    plain = [v for v in variables if _only_shifts(fit, v)]
    effects = _shift_slopes(fit, averager, scenes, plain)
    with progress("Averaging effects"):
        for v in (v for v in variables if v not in plain):
            if v.levels is not None:
                means = scenes.sum(_at_each, averager, {v.name: v.column(v.levels, "")})
                gaps = (means - means[v.reference]) * (1 if v.is_estimated else np.nan)
                effects |= {(v.name, j): gap for j, gap in enumerate(gaps) if j != v.reference}
            elif v.is_estimated and not _jumps(v):
                spread = _spread(observed, v.name)
                effects[v.name, 0] = scenes.sum(_slope, averager, v.name, spread, _is_steep(v))
            else:
                effects[v.name, 0] = np.full((len(fit.counts.outcomes), 1 + fit.k), np.nan)

    names = {
        (v.name, j): f"{v.factor_name}[T.{label(v.levels[j])}]" if v.levels else v.name
        for v in variables
        for j in range(len(v.levels or "."))
        if (v.name, j) in effects
    }
    stacked = np.array([effects[key] for key in names]).reshape(
        -1, len(fit.counts.outcomes), 1 + fit.k
    )
    return _table(fit, stacked, pd.Index(names.values()), level)


def margins(
    fit: Model, name: str | None = None, at: Mapping[str, Any] | None = None, *, level: float = 0.95
) -> pd.DataFrame:
    """The mean probability if every row took each level of a variable, and each value in `at`.

    The other variables keep their observed values. Limits are estimate ± z·se, cut at 0 and 1.
    """
    grid = settings(fit, at)
    if name is not None:
        focus = variable(fit, name)
        grid = {focus.name: grid.pop(focus.name, []) or list(few_values(fit, focus)), **grid}
    if prod(map(len, grid.values())) > LARGEST_GRID:
        raise LogitkitError(f"The grid has over {LARGEST_GRID:,} points. Give at fewer values.")
    index = pd.Index(["all"])
    if grid:
        index = pd.MultiIndex.from_product(list(grid.values()), names=list(grid))
        index = index.get_level_values(0) if len(grid) == 1 else index
    table = _table(fit, grid_means(fit, grid), index, level)
    limits = {side: table[side].to_numpy().clip(0, 1) for side in ("lower", "upper")}
    return table[["estimate", "se"]].assign(**limits)


def risk_ratio(
    fit: Model,
    name: str,
    compare: Sequence[object] | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
) -> pd.Series:
    """The margin at `compare[0]` over that at `compare[1]`: a risk ratio by standardisation.

    A 0/1 number or a factor of two levels needs no `compare`. Limits and p are by the delta
    method on the log scale. It is not valid for case-control data, whose risks are set by the
    design. With more than two response levels, the result is a table with a row for each.
    """
    focus, grid = variable(fit, name), settings(fit, at)
    if several := [other for other, values in grid.items() if len(values) > 1]:
        raise LogitkitError(f"at must give {quote(several[0])} one value.")
    ends = pair(focus, compare) or (1, 0)
    if compare is None and focus.levels is None and not is_zero_or_one(fit, focus.name):
        raise LogitkitError(f"{quote(name)} is a number. Give two values, as compare=(new, old).")
    means = grid_means(fit, grid | {focus.name: list(ends)})
    logs = np.concatenate([np.log(means[..., :1]), means[..., 1:] / means[..., :1]], axis=2)
    table = _table(fit, logs[:1] - logs[1:], pd.Index([name]), level)
    table = np.exp(table[["estimate", "lower", "upper"]]).assign(p=table["p"])
    if table["estimate"].isna().all():
        raise LogitkitError(
            f"The data do not determine this risk ratio of {quote(name)}: some combination of "
            "levels has no rows. Merge levels, or drop the interaction."
        )
    return table.iloc[0] if isinstance(fit, BinaryModel) else table.droplevel(1)


def _table(fit: Model, means: Array, index: pd.Index, level: float) -> pd.DataFrame:
    """From points by levels by 1 + k. A binary model shows only its event."""
    if isinstance(fit, BinaryModel):
        flat = means[:, -1]
    else:
        flat = means.swapaxes(0, 1).reshape(-1, 1 + fit.k)
        rows = [
            (outcome, *(key if isinstance(key, tuple) else (key,)))
            for outcome, key in product(fit.spec.response.levels, index)
        ]
        index = pd.MultiIndex.from_tuples(rows, names=[fit.spec.response.name, *index.names])
    linear = Linear(flat[:, 0], flat[:, 1:], fit.covariance)
    columns = wald_columns(linear.values, linear.se, level)
    return pd.DataFrame(np.transpose([columns[name] for name in ESTIMATED]), index, ESTIMATED)


def grid_means(fit: Model, grid: Mapping[str, list[Any]], rows: Rows[Block] | None = None) -> Array:
    """Points by levels by 1 + k: each mean probability, then its gradient in theta."""
    points = list(product(*grid.values()))
    columns = {
        name: estimated_variable(fit, name).column([point[j] for point in points], "at")
        for j, name in enumerate(grid)
    }
    with progress("Averaging probabilities"):
        return observed_scenes(fit, rows).sum(_at_each, Averager.of(fit), columns)


def _at_each(scene: Scene, averager: Averager, points: Mapping[str, Column]) -> Array:
    n, count = len(scene.share), max(map(len, points.values()), default=1)
    changes = ({name: repeated(c, j, n) for name, c in points.items()} for j in range(count))
    return np.array([averager.total(scene, change, scene.share) for change in changes])


def _slope(scene: Scene, averager: Averager, name: str, spread: float, is_steep: bool) -> Matrix:
    x = numbers(name, scene.frame[name])
    scale = np.where(x == 0, min(spread, 1), np.minimum(np.abs(x), spread)) if is_steep else spread
    high, low = x + STEP * scale, x - STEP * scale
    w = scene.share / (high - low)
    above, below = (averager.total(scene, {name: end}, w, extend=True) for end in (high, low))
    return above - below


def _spread(scenes: Rows[Scene], name: str) -> float:
    """The mean absolute deviation."""
    return scenes.sum(_deviation, name, scenes.sum(_mean, name)) or 1.0


def _mean(scene: Scene, name: str) -> float:
    return float(scene.share @ numbers(name, scene.frame[name]))


def _deviation(scene: Scene, name: str, mean: float) -> float:
    return float(scene.share @ np.abs(numbers(name, scene.frame[name]) - mean))


def _jumps(v: Variable) -> bool:
    nodes = (n for p in v.predictors for n in p.expression.walk() if v.name in n.columns)
    return any(
        n.kind in ("compare", "logic", "factor") or (n.args and n.value in JUMPS) for n in nodes
    )


def _is_steep(v: Variable) -> bool:
    """Whether the step must shrink with the value, as it must under a logarithm."""
    for node in (n for p in v.predictors for n in p.expression.walk() if n.kind == "math"):
        last = node.args[-1]
        is_gentle = last.kind == "constant" and (
            node.value == "divide" or last.value in (1, 2, 3, 4)
        )
        if node.value in STEEP_AT_ZERO and not is_gentle:
            return True
    return False


def _only_shifts(fit: Model, v: Variable) -> bool:
    """Whether raising the variable does to every row just what a change of intercept would."""
    is_bare = [[p.expression.kind for p in term.predictors] for term in v.terms] == [["column"]]
    is_usable = fit.spec.formula.intercept and fit.binding_dependencies is None
    return is_bare and is_usable and v.levels is None and v.is_estimated


def _shift_slopes(
    fit: Model, averager: Averager, scenes: Rows[Scene], variables: list[Variable]
) -> dict[tuple[str, int], Matrix]:
    """These slopes all follow from the gradient J and its change along the intercept."""
    slopes, bends = {}, dict[bytes, Matrix]()
    gradient = scenes.sum(_gradient, averager, 0.0) if variables else np.empty(0)
    for v in variables:
        nudge = np.eye(fit.basis.rank)
        nudge[0] += fit.basis.working_row(v.terms[0].columns[0])
        # One more unit moves the parameters by `shift` times themselves.
        shift = fit.likelihood.expand(nudge) - np.eye(fit.k)
        direction = shift @ averager.theta
        size = direction[np.abs(direction).argmax()] or 1.0
        if (key := (direction / size + 0.0).tobytes()) not in bends:
            high, low = (
                scenes.sum(_gradient, averager, h * direction / size) for h in (STEP, -STEP)
            )
            bends[key] = (high - low) / (2 * STEP)
        slopes[v.name, 0] = np.column_stack(
            [gradient @ direction, gradient @ shift + bends[key] * size]
        )
    return slopes


def _gradient(scene: Scene, averager: Averager, move: Vector | float) -> Matrix:
    return averager.measure.probability_gradient(scene.block, averager.theta + move, scene.share)


@dataclass(frozen=True)
class _Tangent:
    """The probability, as if it were a straight line in eta with this slope."""

    slope: float

    def probabilities(self, block: Block, theta: Vector) -> Matrix:
        return np.outer(block.x.matvec(theta), [-self.slope, self.slope])

    def probability_gradient(self, block: Block, theta: Vector, w: Vector) -> Matrix:
        return np.outer([-self.slope, self.slope], block.x.rmatvec(w))


def _tangent(fit: Model) -> _Tangent:
    if not isinstance(fit, BinaryModel):
        raise LogitkitError('kind="base_rate" is for binary models. Use "average".')
    link = fit.likelihood.link
    return _Tangent(float(link.density(link.quantile(np.array([base_rate(fit)])))[0]))
