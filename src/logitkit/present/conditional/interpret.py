"""A conditional fit in plain sentences."""

from collections.abc import Iterable, Mapping
from math import isnan

from logitkit.base.options import Interval
from logitkit.base.words import plural
from logitkit.estimate.conditional import ConditionalModel
from logitkit.present.conditional.summary import cautions
from logitkit.present.document import Document
from logitkit.present.numbers import percent, share
from logitkit.present.prose.account import Account, Asked, in_plain_words, trio_values
from logitkit.present.prose.differences import Result, results
from logitkit.present.prose.findings import event_odds, paragraphs
from logitkit.present.prose.methods import methods
from logitkit.present.wording import named, rounded
from logitkit.stats.within_sets import r2

WITHIN_SETS = (
    "Every comparison is between members of one set, so it is adjusted for all that they share. "
    "The model gives odds ratios but no probabilities, since the sets' own rates are not estimated."
)
BASELINE = (
    "Each R² depends on the number of controls a case, and cannot be compared with that of an "
    "unmatched model."
)


def interpret(
    fit: ConditionalModel,
    *,
    outcome: str | None = None,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> Document:
    """What the fit says of each variable, what its R² trio means, and a methods paragraph.

    `outcome="death"` makes the sentences speak of "the odds of death". A number is taken in a
    round step that suits its spread, unless `units={"age": 5}` gives one.
    """
    return in_plain_words(fit, cautions(fit), account(fit, Asked(outcome, units, ci, level)))


def account(fit: ConditionalModel, asked: Asked) -> Account:
    outcome, units, ci, level = asked
    found = results(fit, units=units, ci=ci, level=level)
    if fit.constant and fit.solution.limit is None:
        # A matching variable has no finding, and a caution already says why.
        found = {s: own for s, own in found.items() if not own or not _is_unknown(own)}
    said = paragraphs(fit, found, odds=event_odds(fit, outcome), level=level)
    estimator = "maximising the exact conditional likelihood"
    how = methods(fit, model=_model(fit), estimator=estimator, ci=ci, level=level)
    return Account(asked, found, said, [WITHIN_SETS], BASELINE, _trio_sentences(fit), how)


def _is_unknown(own: Iterable[Result]) -> bool:
    return all(isnan(result.estimate) for result in own)


def _trio_sentences(fit: ConditionalModel) -> list[str]:
    mcfadden, ols, tjur = trio_values(r2(fit))
    return [
        f"McFadden's R² is {share(mcfadden)}: the model removes {percent(mcfadden)} of the "
        "uncertainty (entropy) about which members of a set are its cases.",
        f"The OLS R² is {share(ols)}: the fitted probabilities have {percent(abs(ols))} "
        f"{'less' if ols >= 0 else 'more'} squared error than equal chances within each set.",
        f"Tjur's R² is {share(tjur)}: on average, a case's fitted probability is "
        f"{rounded(100 * abs(tjur))} percentage points {'above' if tjur >= 0 else 'below'} that of "
        "its controls.",
    ]


def _model(fit: ConditionalModel) -> str:
    idle = f" ({fit.n_uninformative:,} of which lacked a case or a control, and so added nothing)"
    return (
        f"{event_odds(fit)} by conditional logistic regression within {plural(fit.n_sets, 'set')} "
        f"defined by {named(str(fit.strata))}{idle * bool(fit.n_uninformative)}"
    )
