"""A fitted model of matched sets."""

from dataclasses import dataclass

from logitkit.estimate.conditional import ConditionalModel
from logitkit.present import conditional, conditional_report, paper, saving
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
    plot = conditional_report.plot
    interpret = conditional_report.interpret
    report = conditional_report.report
    save = saving.save
    summary = conditional.summary
    to_dict = conditional.to_dict
