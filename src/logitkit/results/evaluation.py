"""Probabilities set against outcomes."""

from dataclasses import dataclass

from logitkit.data.source import Data
from logitkit.estimate.model import BinaryModel
from logitkit.present.binary import evaluation as shown
from logitkit.present.plots import evaluation as plots
from logitkit.results.printed import Printed
from logitkit.stats import discrimination, evaluation, goodness


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(evaluation.Evaluated, Printed):
    """What `lk.evaluate` and `fit.evaluate` return. Printing it shows its summary."""

    r2 = evaluation.r2
    association = discrimination.association
    roc = discrimination.roc
    classification = discrimination.classification
    calibration = discrimination.calibration
    calibration_curve = discrimination.calibration_curve
    hosmer_lemeshow = goodness.hosmer_lemeshow
    plot = plots.plot
    summary = shown.summary
    to_dict = shown.to_dict

    def __repr__(self) -> str:
        return f"<Evaluation: n = {self.n:,}>"


def evaluate_fit(fit: BinaryModel, new: Data) -> Evaluation:
    """How well the fit predicts other rows, which hold the response and every predictor.

    The fit's `freq`, `weights` and `cluster` columns are used if the rows have them. A row is
    left out if it lacks a value, or if the fit does not determine its probability.
    """
    return evaluation.of_new_rows(Evaluation, fit, new)
