"""The probabilities of several levels, set against the outcomes of new rows."""

from dataclasses import dataclass

from logitkit.present.multilevel import evaluation as shown
from logitkit.results.evaluation import Evaluation
from logitkit.results.printed import Printed
from logitkit.stats import level_evaluation, level_fit


@dataclass(frozen=True, eq=False, repr=False)
class LevelEvaluation(level_evaluation.EvaluatedLevels, Printed):
    """What a nominal fit's `evaluate` returns. Printing it shows its summary."""

    r2 = level_evaluation.r2
    confusion_matrix = level_fit.confusion_matrix
    calibration = level_evaluation.calibration
    hosmer_lemeshow = level_fit.hosmer_lemeshow
    plot = shown.plot
    summary = shown.summary
    to_dict = shown.to_dict

    def against_rest(self, *levels: object) -> Evaluation:
        """The binary evaluation of being at one of these levels, with its ROC curve and plots."""
        return level_evaluation.against_rest(Evaluation, self, levels)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: n = {self.n:,}>"


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalEvaluation(LevelEvaluation):
    """What an ordinal fit's `evaluate` returns."""

    association = level_fit.association
