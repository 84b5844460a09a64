"""A fitted model of matched sets."""

from dataclasses import dataclass

from logitkit.estimate.conditional import ConditionalModel
from logitkit.present import paper, saving
from logitkit.present.conditional import interpret as _interpret
from logitkit.present.conditional import plots
from logitkit.present.conditional import report as _report
from logitkit.present.conditional import summary as _summary
from logitkit.results.fit import Fit
from logitkit.stats import dominance as _dominance
from logitkit.stats import specification, validation, within_sets
from logitkit.stats import standardized as _standardized


@dataclass(frozen=True, eq=False, repr=False)
class ConditionalFit(Fit, ConditionalModel):
    """What `lk.conditional` returns."""

    r2 = within_sets.r2
    association = within_sets.association
    standardized = _standardized.standardized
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
