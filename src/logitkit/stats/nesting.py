"""Whether two fits are to the same rows, and whether one is a special case of the other."""

import numpy as np

from logitkit.base.arrays import Array, Vector
from logitkit.design.spec import Spec
from logitkit.estimate.dispersion import downweighted
from logitkit.estimate.model import Model
from logitkit.rows.block import Block
from logitkit.rows.frame import Column, Factor
from logitkit.solve.aliasing import Basis
from logitkit.solve.linalg import invert
from logitkit.solve.maximum import supremum
from logitkit.solve.newton import LogLikelihood
from logitkit.stats.hypotheses import lr_statistic

# A combination of columns lies in a span if no more of its squared length than this is left.
WITHIN_SPAN = 1e-14


def differing_column(a: Model, b: Model) -> str | None:
    """A column that the fits both use but that holds other values in each."""
    first, second = a.sample.kept.frame, b.sample.kept.frame
    shared = (name for name in first.columns if name in second.columns)
    return next(
        (n for n in shared if not np.array_equal(_plain(first[n]), _plain(second[n]))), None
    )


def _plain(column: Column) -> Array:
    if not isinstance(column, Factor):
        return column
    is_text = any(isinstance(level, str) for level in column.levels)
    return np.array([hash(v) for v in column.levels] if is_text else column.levels)[column.codes]


def is_nested(small: Model, big: Model) -> bool:
    """Decided on the columns, so a straight line is found within a spline, whatever the names."""
    if type(small) is not type(big) or small.options.link != big.options.link:
        return False
    if small.spec.roles != big.spec.roles or small.k >= big.k or not big.allows(small):
        return False
    if not set(small.spec.formula.variables) <= set(big.spec.formula.variables):
        return False
    # One arbitrary combination of the smaller model's columns stands for them all.
    lengths = small.working.sum(_squared_lengths)
    mixture = np.random.default_rng(0).uniform(1, 2, len(lengths)) / np.sqrt(lengths)
    args = small.spec, small.basis, mixture
    inverse = invert(big.working.sum(_gram))
    if inverse is None:
        return False
    slopes = np.zeros(len(inverse))
    for _ in range(3):
        left, products = big.working.sum(_residual, *args, slopes)
        slopes = slopes + inverse @ products
    return bool(left < WITHIN_SPAN * len(mixture))


def nested_statistic(small: Model, big: Model) -> float:
    """The likelihood-ratio chi-square. Both models must be under the larger one's dispersion."""
    restricted = small.solution
    if "williams" in (small.options.dispersion, big.options.dispersion):
        rows = small.basis.rows(small.sample.rows)
        if big.options.dispersion == "williams":
            rows = rows.map(downweighted, big.dispersion)
        restricted = supremum(LogLikelihood(small.likelihood, rows))
    return lr_statistic(big, restricted)


def _gram(block: Block) -> Array:
    return block.x.gram(block.mass())


def _squared_lengths(block: Block) -> Vector:
    return _gram(block).diagonal()


def _residual(
    block: Block, spec: Spec, basis: Basis, mixture: Vector, slopes: Vector
) -> tuple[float, Vector]:
    assert block.frame is not None
    target = basis.apply(spec.matrix(spec.values(block.frame))).matvec(mixture)
    residual = block.aligned(target) - block.x.matvec(slopes)
    return float(block.mass() @ residual**2), block.x.rmatvec(block.mass() * residual)
