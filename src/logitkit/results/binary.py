"""A fitted model of a binary or events/trials response."""

from dataclasses import dataclass

from logitkit.estimate.model import BinaryModel
from logitkit.present import paper, saving
from logitkit.present.binary import interpret as _interpret
from logitkit.present.binary import plots
from logitkit.present.binary import report as _report
from logitkit.present.binary import summary as _summary
from logitkit.results import evaluation
from logitkit.results.fit import Fit
from logitkit.stats import discrimination, effects, goodness, specification, validation
from logitkit.stats import dominance as _dominance
from logitkit.stats import influence as _influence
from logitkit.stats import predict as _predict
from logitkit.stats import r2 as _r2
from logitkit.stats import standardized as _standardized


@dataclass(frozen=True, eq=False, repr=False)
class BinaryFit(Fit, BinaryModel):
    """What `lk.logistic` returns."""

    r2 = _r2.r2
    predict = _predict.predict
    marginal_effects = effects.marginal_effects
    margins = effects.margins
    risk_ratio = effects.risk_ratio
    standardized = _standardized.standardized

    goodness_of_fit = goodness.goodness_of_fit
    hosmer_lemeshow = goodness.hosmer_lemeshow
    linearity = specification.linearity
    interactions = specification.interactions
    influence = _influence.influence

    association = discrimination.association
    roc = discrimination.roc
    classification = discrimination.classification
    calibration = discrimination.calibration
    calibration_curve = discrimination.calibration_curve
    evaluate = evaluation.evaluate_fit
    validate = validation.validate
    dominance = _dominance.dominance

    table = paper.table
    plot = plots.plot
    interpret = _interpret.interpret
    report = _report.report
    save = saving.save
    summary = _summary.summary
    to_dict = _summary.to_dict
