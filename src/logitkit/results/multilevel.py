"""What fits of an ordinal and of a nominal response share."""

from dataclasses import dataclass

from logitkit.estimate.multilevel import MultilevelModel
from logitkit.present import paper, saving
from logitkit.present.multilevel import interpret as _interpret
from logitkit.present.multilevel import plots
from logitkit.present.multilevel import report as _report
from logitkit.present.multilevel import summary as _summary
from logitkit.results.fit import Fit
from logitkit.stats import dominance as _dominance
from logitkit.stats import effects, level_fit, specification, validation
from logitkit.stats import predict as _predict
from logitkit.stats import r2 as _r2
from logitkit.stats import standardized as _standardized


@dataclass(frozen=True, eq=False, repr=False)
class MultilevelFit(Fit, MultilevelModel):
    """A fitted model that gives each of several levels a probability."""

    r2 = _r2.r2
    predict = _predict.predict_levels
    marginal_effects = effects.marginal_effects
    margins = effects.margins
    risk_ratio = effects.risk_ratio
    standardized = _standardized.standardized

    confusion_matrix = level_fit.confusion_matrix
    goodness_of_fit = level_fit.goodness_of_fit
    hosmer_lemeshow = level_fit.hosmer_lemeshow
    linearity = specification.linearity
    interactions = specification.interactions
    validate = validation.validate
    dominance = _dominance.dominance

    table = paper.table
    plot = plots.plot
    interpret = _interpret.interpret
    report = _report.report
    save = saving.save
    summary = _summary.summary
    to_dict = _summary.to_dict
