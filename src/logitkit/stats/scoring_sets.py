"""Scoring a conditional model's predictions in sets that it may not have been fitted to."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from logitkit.base.arrays import Array, Mask, Vector
from logitkit.base.errors import LogitkitError
from logitkit.design.matched import in_sets
from logitkit.estimate.blocks import total_mass
from logitkit.estimate.resampling import Units
from logitkit.estimate.retrain import Trained
from logitkit.likelihoods.conditional import Conditional
from logitkit.likelihoods.links import LARGEST_EXPONENT
from logitkit.metrics.association import Pairs
from logitkit.rows.block import Block
from logitkit.rows.matrix import DesignMatrix
from logitkit.stats.within_sets import MEASURES, count_pairs, set_r2

SET_MEASURES = (*MEASURES, "c")


@dataclass(frozen=True, eq=False)
class SetScorer:
    """A prediction is x'b, without the offset. The methods are those of `BinaryScorer`."""

    names: Collection[str]

    def predict(self, trained: Trained, block: Block, shares: Vector) -> tuple[Array, Mask]:
        if trained.estimate.limit is not None:
            raise LogitkitError(
                "A separated conditional fit does not rank the members of other sets, so it "
                "cannot be validated. Merge sparse levels."
            )
        eta = trained.basis.apply(block.x).matvec(trained.estimate.theta)
        return eta, np.zeros(len(block), dtype=bool)

    def scores(self, block: Block, eta: Array, k: float) -> "SetScores":
        return SetScores(Units.of(block.with_x(DesignMatrix.of(eta[:, None]))), k)


@dataclass(frozen=True, eq=False)
class SetScores:
    units: Units
    """The one column is the prediction, so its coefficient is 1, or 0 in the null model."""
    k: float

    def measures(self, shares: Vector | None = None, *, own: bool = False) -> dict[str, float]:
        rows = self.units.rows(np.ones(len(self.units.block)) if shares is None else shares)
        sets, n, one = in_sets(rows), int(rows.sum(total_mass)), np.ones(1)
        if not sets.n:
            return {}
        loglik, null = (sets.sum(Conditional().totals, b).loglik for b in (one, 0 * one))
        concordant, discordant, tied = sets.sum(count_pairs, one, one)
        values = {"c": Pairs(concordant, discordant, tied, n).c}
        if -loglik < n * LARGEST_EXPONENT / 4:  # or Cox and Snell's would overflow
            values |= set_r2(sets, one, loglik, null, n, round(self.k))
        return values
