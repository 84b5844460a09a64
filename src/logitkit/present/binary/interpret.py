"""A binary fit in plain sentences."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from logitkit.base.options import Interval
from logitkit.base.words import plural
from logitkit.estimate.model import BinaryModel
from logitkit.present.cautions import cautions
from logitkit.present.document import Document
from logitkit.present.numbers import percent, share
from logitkit.present.prose.account import Account, Asked, in_plain_words, trio_values
from logitkit.present.prose.differences import Result, results
from logitkit.present.prose.findings import event_odds, paragraphs
from logitkit.present.prose.methods import methods
from logitkit.present.wording import rounded_ratios
from logitkit.stats.discrimination import predictions
from logitkit.stats.r2 import base_rate, r2

# With fewer of the rarer outcome for each parameter, R² is noticeably flattered by its own rows.
AMPLE_EVENTS = 50


def interpret(
    fit: BinaryModel,
    *,
    outcome: str | None = None,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> Document:
    """What the fit says of each variable, what its R² trio means, and a methods paragraph.

    `outcome="death"` makes the sentences speak of "the odds of death". A number is taken in a
    round step that suits its spread, unless `units={"age": 5}` gives one.

    >>> import logitkit as lk
    >>> fit = lk.logistic("vote ~ age + income", lk.example(), event="Dole")
    >>> print(fit.interpret(outcome="voting for Dole").sections[0].contents[0].text)
    Each 10 more units of age go with 1.09 times the odds of voting for Dole (95% CI 1.01 to
    1.18), or 9.2% higher odds, with the other variables held fixed.
    """
    return in_plain_words(fit, cautions(fit), account(fit, Asked(outcome, units, ci, level)))


def account(fit: BinaryModel, asked: Asked) -> Account:
    outcome, units, ci, level = asked
    found, is_logit = results(fit, units=units, ci=ci, level=level), fit.options.link == "logit"
    aside = (lambda result: "") if is_logit else partial(_as_probability, fit)
    said = paragraphs(fit, found, odds=event_odds(fit, outcome), level=level, aside=aside)
    finite = [r for own in found.values() for r in own if 1e-9 < abs(r.estimate) < np.inf]
    clearest = max(finite, key=lambda result: result.strength, default=None)
    advice = [_odds_are_not_probabilities(fit, clearest)] if is_logit and clearest else []
    baseline, *trio = trio_sentences(fit)
    return Account(asked, found, said, advice, baseline, trio, methods(fit, ci=ci, level=level))


def trio_sentences(fit: BinaryModel) -> list[str]:
    """The base rate, then what each of the trio means for this fit."""
    (mcfadden, ols, tjur), rate, rows = trio_values(r2(fit)), base_rate(fit), predictions(fit)
    events = float(rows.events @ fit.likelihood.link.cdf(rows.score) / rows.events.sum())
    spec = fit.spec
    baseline = "the base rate" if spec.formula.intercept else "a linear predictor of 0"
    if spec.roles.offset is not None:
        baseline = f"the offset{' and an intercept' * spec.formula.intercept}"
    caveat = "Each R² depends on it, so none has a fixed threshold for a good model."
    if fit.solution.limit is not None or min(fit.counts.outcomes) < AMPLE_EVENTS * (fit.k - 1):
        caveat += " They describe the rows fitted; validate() estimates them for new rows."
    return [
        f"The base rate is {percent(rate)}{' after weighting' * fit.is_weighted}; the data hold "
        f"{plural(fit.n_events, 'event')} out of {fit.n:,}. {caveat}",
        f"McFadden's R² is {share(mcfadden)}: the model "
        + (f"removes {percent(mcfadden)} of" if mcfadden >= 0 else "adds to")
        + f" the uncertainty (entropy) about the outcome that is left by {baseline} alone.",
        f"The OLS R² is {share(ols)}: the fitted probabilities "
        + (
            f"account for {percent(ols)} of the outcome's variance."
            if ols >= 0
            else "have a larger squared error than the base rate has."
        ),
        f"Tjur's R² is {share(tjur)}: the mean fitted probability is {percent(events)} for events "
        f"and {percent(max(events - tjur, 0.0))} for non-events, and this R² is the gap.",
    ]


def _from_base_rate(fit: BinaryModel, shift: float) -> tuple[str, str]:
    link, rate = fit.likelihood.link, base_rate(fit)
    return percent(rate), percent(float(link.cdf(link.quantile(np.array([rate])) + shift)[0]))


def _as_probability(fit: BinaryModel, result: Result) -> str:
    return "That would take a probability of {} to {}.".format(
        *_from_base_rate(fit, result.estimate)
    )


def _odds_are_not_probabilities(fit: BinaryModel, result: Result) -> str:
    rate, moved = _from_base_rate(fit, result.estimate)
    with np.errstate(over="ignore"):
        ratio = rounded_ratios(*np.exp([result.estimate, result.lower, result.upper]))[0]
    return (
        f"Odds are p/(1 - p), not the probability p. Starting from the base rate of {rate}, "
        f"{ratio} times the odds means a probability of {moved}. For differences and ratios of "
        "probabilities, see marginal_effects() and risk_ratio()."
    )
