"""An ordinal or a nominal fit's probabilities for new rows, made ready to be judged."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import special

from logitkit.base.arrays import Matrix
from logitkit.base.errors import LogitkitError
from logitkit.base.words import join, label, quote
from logitkit.data.checks import require_level
from logitkit.data.source import Data, open_source
from logitkit.design.response import Response
from logitkit.design.sample import row_arrays
from logitkit.estimate.multilevel import MultilevelModel
from logitkit.likelihoods.levels import level_codes, level_masses, level_table, pieces
from logitkit.metrics.calibration import calibration_measures
from logitkit.metrics.tally import count_outcomes
from logitkit.rows.block import Block
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.memory import MemoryRows
from logitkit.stats import evaluation
from logitkit.stats.level_fit import SAME_PROBABILITY, LevelPredictions
from logitkit.stats.predict import predict_levels
from logitkit.stats.r2 import level_sums


@dataclass(frozen=True, eq=False, repr=False)
class EvaluatedLevels(LevelPredictions):
    block: Block
    """All the rows. Its `x` holds the probabilities."""
    outcomes: evaluation.Outcomes

    @property
    def n(self) -> int:
        """The number of rows used, after expanding `freq`."""
        return int(self.block.size().sum())

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return self.outcomes.kept.n_dropped


Kind = TypeVar("Kind", bound=EvaluatedLevels)


def of_new_rows(kind: type[Kind], fit: MultilevelModel, new: Data) -> Kind:
    source, response = open_source(new), fit.spec.response
    p = predict_levels(fit, source).to_numpy()
    outcomes = evaluation.new_outcomes(fit.spec, source, p.sum(axis=1))
    kept, roles, y = outcomes.kept, outcomes.roles, outcomes.y
    if y.min() == y.max():
        raise LogitkitError(
            f"{quote(response.name)} is {quote(response.levels[int(y[0])])} in every row used, so "
            "there is nothing to tell apart. Include rows with another outcome."
        )
    x = DesignMatrix.of(p if kept.positions is None else p[kept.positions])
    block = Block(x, y, **row_arrays(kept.frame, roles), frame=None)
    rows = MemoryRows[Block](pieces(block, x.width), len(block))
    sampling = roles.weights is not None, roles.group is not None
    return kind(response, fit.likelihood, rows, _given, *sampling, block, outcomes)


def _given(block: Block) -> Matrix:
    return block.x.numbers


def level_shares(scored: EvaluatedLevels) -> pd.Series:
    masses = level_masses(scored.block, scored.family.n_levels)
    return pd.Series(masses / masses.sum(), list(scored.response.levels), name="share")


def r2(scored: EvaluatedLevels) -> pd.Series:
    """The R² trio, and the other measures that need no count of parameters.

    The null model gives every row the shares of the levels in these rows, so poor probabilities
    score below 0. If a level that was given probability 0 occurs, `mcfadden` is -inf.
    """
    block, shares = scored.block, level_shares(scored).to_numpy()
    p, mass = _given(block), block.mass()
    n = float(mass.sum())
    loglik = special.xlogy(mass, p[np.arange(len(p)), level_codes(block)]).sum()
    sums = level_sums(level_table(block, len(shares), mass), p, shares)
    null = -n * float(special.entr(shares).sum())
    return evaluation.held_out_r2(loglik, null, n, shares, sums)


def calibration(scored: EvaluatedLevels) -> pd.DataFrame:
    """For each level against the rest, its `observed` and mean `predicted` share, and a binary
    fit's `brier` score and calibration `intercept` and `slope`."""
    block, mass = scored.block, scored.block.mass()
    measures = [
        calibration_measures(count_outcomes(p, mass * (block.y == j), mass, blur=SAME_PROBABILITY))
        for j, p in enumerate(_given(block).T)
    ]
    shares = {"observed": level_shares(scored), "predicted": mass @ _given(block) / mass.sum()}
    table = pd.DataFrame(shares).join(pd.DataFrame(measures, list(scored.response.levels)))
    return table.rename_axis("level")


def against_rest(
    kind: type[evaluation.Kind], scored: EvaluatedLevels, levels: tuple[object, ...]
) -> evaluation.Kind:
    name, known = scored.response.name, scored.response.levels
    chosen = sorted({require_level(name, known, level, "against_rest") for level in levels})
    if not 0 < len(chosen) < len(known):
        raise LogitkitError(
            f"against_rest needs some levels of {quote(name)} and not all, as in "
            f"against_rest({quote(known[-1])})."
        )
    response = Response(name, ("another level", join((label(known[j]) for j in chosen), "or")))
    kept, roles, y, notes = scored.outcomes
    p = np.minimum(_given(scored.block)[:, chosen].sum(axis=1), 1)
    made = evaluation.assemble(kind, kept, roles, response, np.isin(y, chosen).astype(float), p)
    return replace(made, blur=SAME_PROBABILITY, labels=kept.index, notes=notes)
