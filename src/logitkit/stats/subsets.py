"""The R² of many submodels at once."""

from collections.abc import Sequence

import numpy as np

from logitkit.base.arrays import Matrix, Vector
from logitkit.estimate.blocks import total_mass
from logitkit.estimate.model import Model
from logitkit.estimate.submodels import Subfit, Submodels
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.levels import level_masses, level_table
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.rows.block import Block
from logitkit.solve.tiles import tiles
from logitkit.stats.r2 import level_sums, likelihood_r2, probability_r2, probability_sums, r2

FROM_LIKELIHOOD = frozenset(likelihood_r2(-1.0, -2.0, 4, 1))


def subset_r2(
    submodels: Submodels, fits: Sequence[Subfit], names: Sequence[str], any_model: Model
) -> Matrix:
    """Fits by measures. `any_model` is a fit to the same rows, for its null model."""
    rows, family = submodels.sample.compact, submodels.likelihood
    assert isinstance(family, Binary | Ordinal | Nominal)
    masses = rows.sum(_masses, family)
    n = float(masses.sum())
    values = [likelihood_r2(fit.loglik, any_model.null.loglik, n, fit.k) for fit in fits]
    if not FROM_LIKELIHOOD.issuperset(names):
        if finite := [i for i, fit in enumerate(fits) if fit.theta is not None]:
            thetas = np.array([fits[i].theta for i in finite])
            is_binary = isinstance(family, Binary)
            kernel, rate = (_sums, masses[1] / n) if is_binary else (_level_sums, masses / n)
            for i, sums in zip(finite, rows.sum(kernel, family, thetas, rate), strict=True):
                values[i] |= probability_r2(n, rate, sums)
        for found, fit in zip(values, fits, strict=True):
            if fit.theta is None and fit.model is not None:
                found |= r2(fit.model).to_dict()
    return np.array([[found[name] for name in names] for found in values])


def _masses(block: Block, family: Binary | Ordinal | Nominal) -> Vector:
    if not isinstance(family, Binary):
        return level_masses(block, family.n_levels)
    events = block.weighted(block.y).sum()
    return np.array([total_mass(block) - events, events])


def _sums(block: Block, family: Binary, thetas: Matrix, rate: float) -> Matrix:
    sums = np.zeros((4, len(thetas)))
    for tile in tiles(block, len(thetas)):
        p = family.link.cdf(family.eta(tile, thetas.T))
        sums += probability_sums(tile.weighted(tile.y).ravel(), tile.mass().ravel(), p, rate)
    return sums.T


def _level_sums(block: Block, family: Ordinal | Nominal, thetas: Matrix, rates: Vector) -> Matrix:
    outcomes = level_table(block, family.n_levels, block.mass())
    return np.array([level_sums(outcomes, family.probabilities(block, t), rates) for t in thetas])
