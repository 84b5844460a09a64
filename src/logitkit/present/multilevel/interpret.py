"""An ordinal or a nominal fit in plain sentences."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from logitkit.base.options import Interval
from logitkit.base.words import join
from logitkit.estimate.multilevel import MultilevelModel, NominalModel, OrdinalModel
from logitkit.present.document import Document
from logitkit.present.multilevel.summary import amiss, assumption
from logitkit.present.numbers import percent, share
from logitkit.present.prose.account import Account, Asked, in_plain_words, trio_values
from logitkit.present.prose.differences import results
from logitkit.present.prose.findings import paragraphs
from logitkit.present.prose.methods import MODELS, methods
from logitkit.present.wording import named, p_is, rounded, value_of
from logitkit.stats.proportional_odds import routine_test
from logitkit.stats.r2 import level_shares, r2

DOUBTFUL = 0.05


def interpret(
    fit: MultilevelModel,
    *,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> Document:
    """What the fit says of each variable, what its R² trio means, and a methods paragraph.

    A number is taken in a round step that suits its spread, unless `units={"age": 5}` gives one.
    """
    asked = Asked(None, units, ci or partial_interval(fit), level)
    return in_plain_words(fit, _concerns(fit), account(fit, asked))


def account(fit: MultilevelModel, asked: Asked) -> Account:
    _, units, ci, level = asked
    found = results(fit, units=units, ci=ci, level=level)
    said = paragraphs(fit, found, odds=partial(_odds, fit), level=level)
    baseline, *trio = _trio_sentences(fit)
    how = methods(fit, model=_model(fit), ci=ci, level=level)
    return Account(asked, found, said, _how_to_read(fit), baseline, trio, how)


def partial_interval(fit: MultilevelModel) -> Interval | None:
    """Wald's for a partial model, whose profiles under separation can fail to converge."""
    return "wald" if isinstance(fit, OrdinalModel) and fit.nonproportional else None


def _concerns(fit: MultilevelModel) -> list[str]:
    """What is amiss, and any doubt about the one slope for all thresholds."""
    found = amiss(fit)
    if isinstance(fit, OrdinalModel):
        found += [
            f"The test of {assumption(fit)} gives {p_is(p)}, so a slope may differ between "
            "thresholds, and its one estimate is then an average. In a large sample the test finds "
            'small differences too: judge their size from plot("proportional_odds"), and free a '
            "term with nonproportional=."
            for p in routine_test(fit)["p"]
            if p < DOUBTFUL
        ]
    return found


def _how_to_read(fit: MultilevelModel) -> list[str]:
    name = named(fit.spec.response.name)
    if isinstance(fit, NominalModel):
        return [
            f"Each ratio compares one level of {name} with {value_of(fit.base)} alone. A level's "
            "odds against that one can rise while its own probability falls, if other levels gain "
            "more. For probabilities, see marginal_effects() and margins()."
        ]
    what = "the odds of being above it" if fit.options.link == "logit" else "the shift"
    return [
        f"Cut {name} in two at any threshold: a finding is about {what}, and the model takes it "
        "to be the same wherever the cut is, unless a threshold is named. For the probability of "
        "each level, see marginal_effects() and margins()."
    ]


def _trio_sentences(fit: MultilevelModel) -> list[str]:
    """The base rates, then what each of the trio means for this fit."""
    (mcfadden, ols, tjur), shares = trio_values(r2(fit)), level_shares(fit)
    baseline = "the levels' shares" if fit.spec.formula.intercept else "equal chances"
    baseline += " and the offset" * (fit.spec.roles.offset is not None)
    return [
        f"Of the {len(shares):,} levels, the commonest, {value_of(shares.idxmax())}, holds "
        f"{percent(shares.max())} of rows{' after weighting' * fit.is_weighted}. All three "
        "measures depend on these shares and tend to fall as levels are added, so none has a "
        "fixed threshold for a good model.",
        f"McFadden's R² is {share(mcfadden)}: the model removes {percent(mcfadden)} of the "
        f"uncertainty (entropy) about the level that is left by {baseline} alone.",
        f"The OLS R² is {share(ols)}: the squared error of the fitted probabilities is "
        f"{percent(abs(ols))} {'less' if ols >= 0 else 'more'} than that of the levels' shares.",
        f"Tjur's R² is {share(tjur)}: on average, a level's fitted probability is "
        f"{rounded(100 * abs(tjur))} percentage points {'higher' if tjur >= 0 else 'lower'} in "
        "the rows where it occurs than in the rest.",
    ]


def _model(fit: MultilevelModel) -> str:
    name = named(fit.spec.response.name)
    if isinstance(fit, NominalModel):
        return (
            f"the {len(fit.levels):,} levels of {name} by multinomial logistic regression, with "
            f"{value_of(fit.base)} as the base level"
        )
    assert isinstance(fit, OrdinalModel)
    free = join(map(named, fit.nonproportional), most=99)
    return (
        f"the {len(fit.levels):,} levels of {name}, from {value_of(fit.levels[0])} up to "
        f"{value_of(fit.levels[-1])}, by cumulative {MODELS[fit.options.link]} regression with "
        f"{assumption(fit)}{f' except for {free}' if free else ''}"
    )


def _odds(fit: MultilevelModel, key: Any) -> str:
    name = named(fit.spec.response.name)
    if isinstance(fit, NominalModel):
        return f"the odds that {name} is {value_of(key)} rather than {value_of(fit.base)}"
    assert isinstance(fit, OrdinalModel)
    if key is None:
        return f"the odds of a higher level of {name}"
    return f"the odds that {name} is above {value_of(fit.levels[fit.thresholds.index(key)])}"
