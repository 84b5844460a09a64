"""The checks that only the report of a binary fit makes."""

from logitkit.base.words import join, plural, quote
from logitkit.estimate.model import BinaryModel
from logitkit.present import diagnostics
from logitkit.present.binary.plots import influence_plot
from logitkit.present.document import Figure
from logitkit.present.numbers import fixed
from logitkit.present.report.checks import OMNIBUS_FALSE_ALARM, Check, alarms, named_check
from logitkit.present.report.parts import part
from logitkit.present.wording import p_is
from logitkit.stats import goodness
from logitkit.stats.influence import brief_influence

LARGEST_DFBETAS = 1


@named_check("Goodness of fit")
def check_fit(fit: BinaryModel) -> Check:
    tests = goodness.goodness_of_fit(fit)
    shown = diagnostics.goodness_section(fit, tests)
    by_pattern = ["deviance", "pearson"]
    is_allowed_for = fit.options.dispersion is not None
    valid = tests.drop(by_pattern) if is_allowed_for or goodness.is_sparse(fit) else tests
    valid = valid.drop("osius_rojek") if goodness.is_off_centre(fit) else valid
    failed = alarms(valid, OMNIBUS_FALSE_ALARM)
    if failed.empty:
        return Check(shown)
    names = (diagnostics.FIT_TESTS[name].removesuffix(" (z)") for name in failed.index)
    evidence = join(f"{name} {p_is(p)}" for name, p in zip(names, failed, strict=True))
    is_dispersed = fit.spec.roles.trials is not None and failed.index.isin(by_pattern).any()
    return Check(
        shown,
        f"The model does not fit exactly ({evidence}). The calibration plot shows whether the gap "
        "is large enough to matter. If so, look for a missing curve or interaction, or try another "
        "link." + ' If none helps, allow for extra variation: dispersion="pearson".' * is_dispersed,
    )


@named_check("Influence")
def check_influence(fit: BinaryModel) -> Check:
    values, largest = brief = brief_influence(fit)
    caption = "Residuals, leverage and influence. A point far from the rest deserves a look."
    figure = Figure(lambda: influence_plot(fit, values, labels=0), caption)
    shown = part("", diagnostics.influence_section(fit, brief), figure)
    count = int((values["dfbetas"] > LARGEST_DFBETAS).sum())
    if not count:
        return Check(shown)
    moves = largest.iloc[fit.slopes(*fit.spec.terms)]
    worst = moves.idxmax()
    return Check(
        shown,
        f"{plural(count, 'row is', 'rows are')} influential: leaving out "
        f"{'that one' if count == 1 else 'one of them'} would move the estimate of {quote(worst)} "
        f"by about {fixed(moves[worst], 1)} standard errors. Use influence() to find "
        f"{'it' if count == 1 else 'them'}, check for errors in the data, and report the fit both "
        "with and without.",
    )
