"""A fitted model of a nominal response."""

from dataclasses import dataclass

from logitkit.data.source import Data
from logitkit.estimate.multilevel import NominalModel
from logitkit.results.level_evaluation import LevelEvaluation
from logitkit.results.multilevel import MultilevelFit
from logitkit.stats.level_evaluation import of_new_rows


@dataclass(frozen=True, eq=False, repr=False)
class NominalFit(MultilevelFit, NominalModel):
    """What `lk.nominal` returns."""

    def evaluate(self, new: Data) -> LevelEvaluation:
        """How well the fit predicts other rows, which hold the response and every predictor.

        The fit's `freq`, `weights` and `cluster` columns are used if the rows have them. A row is
        left out if it lacks a value, or if the fit does not determine its probabilities.
        """
        return of_new_rows(LevelEvaluation, self, new)
