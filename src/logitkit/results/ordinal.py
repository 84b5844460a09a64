"""A fitted model of an ordinal response."""

from dataclasses import dataclass

from logitkit.data.source import Data
from logitkit.estimate.multilevel import OrdinalModel
from logitkit.results.level_evaluation import OrdinalEvaluation
from logitkit.results.multilevel import MultilevelFit
from logitkit.stats import level_fit, proportional_odds
from logitkit.stats.level_evaluation import of_new_rows


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalFit(MultilevelFit, OrdinalModel):
    """What `lk.ordinal` returns."""

    proportional_odds_test = proportional_odds.proportional_odds_test
    threshold_slopes = proportional_odds.threshold_slopes
    association = level_fit.association

    def evaluate(self, new: Data) -> OrdinalEvaluation:
        """How well the fit predicts other rows. It is as a nominal fit's, with `association`."""
        return of_new_rows(OrdinalEvaluation, self, new)
