"""An ordinal or a nominal fit in plain sentences."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from logitkit.base.options import Interval, check_level
from logitkit.base.words import join
from logitkit.estimate.multilevel import MultilevelModel, NominalModel, OrdinalModel
from logitkit.present.comparisons import Subject
from logitkit.present.differences import Result, results
from logitkit.present.document import Document, Note, Text, section
from logitkit.present.findings import paragraphs
from logitkit.present.interpret import reading_notes
from logitkit.present.methods import MODELS, methods
from logitkit.present.multilevel.summary import amiss, assumption
from logitkit.present.numbers import percent, share
from logitkit.present.wording import named, p_is, rounded, value_of
from logitkit.stats.proportional_odds import routine_test
from logitkit.stats.r2 import TRIO, level_shares, r2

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
    check_level(level)
    ci = ci or unasked_interval(fit)
    said = finding_sentences(fit, results(fit, units=units, ci=ci, level=level), level)
    guidance = [*how_to_read(fit), *reading_notes(level)] if said else []
    parts = (
        section("Needs attention", *(Note(text, attention=True) for text in concerns(fit))),
        section("Findings", *map(Text, said or ["The model has no predictors."])),
        section("How to read them", *map(Text, guidance)),
        section("Predictive power", *map(Text, trio_sentences(fit))),
        section("Methods", Text(methods_paragraph(fit, ci, level))),
    )
    title = f"In plain words: {fit.spec.formula.text}"
    return Document(title, tuple(part for part in parts if part.contents))


def unasked_interval(fit: MultilevelModel) -> Interval | None:
    """Wald's for a partial model, whose profiles under separation can fail to converge."""
    return "wald" if isinstance(fit, OrdinalModel) and fit.nonproportional else None


def finding_sentences(
    fit: MultilevelModel, found: Mapping[Subject, Sequence[Result]], level: float
) -> list[str]:
    return paragraphs(fit, found, odds=partial(_odds, fit), level=level)


def concerns(fit: MultilevelModel) -> list[str]:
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


def how_to_read(fit: MultilevelModel) -> list[str]:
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


def trio_sentences(fit: MultilevelModel) -> list[str]:
    """The base rates, then what each of the trio means for this fit."""
    values, shares = r2(fit), level_shares(fit)
    mcfadden, ols, tjur = (round(values[name], 12) + 0.0 for name in TRIO)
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


def methods_paragraph(fit: MultilevelModel, ci: Interval | None, level: float) -> str:
    name = named(fit.spec.response.name)
    if isinstance(fit, NominalModel):
        model = (
            f"the {len(fit.levels):,} levels of {name} by multinomial logistic regression, with "
            f"{value_of(fit.base)} as the base level"
        )
    else:
        assert isinstance(fit, OrdinalModel)
        free = join(map(named, fit.nonproportional), most=99)
        model = (
            f"the {len(fit.levels):,} levels of {name}, from {value_of(fit.levels[0])} up to "
            f"{value_of(fit.levels[-1])}, by cumulative {MODELS[fit.options.link]} regression with "
            f"{assumption(fit)}{f' except for {free}' if free else ''}"
        )
    return methods(fit, model=model, ci=ci, level=level)


def _odds(fit: MultilevelModel, key: Any) -> str:
    name = named(fit.spec.response.name)
    if isinstance(fit, NominalModel):
        return f"the odds that {name} is {value_of(key)} rather than {value_of(fit.base)}"
    assert isinstance(fit, OrdinalModel)
    if key is None:
        return f"the odds of a higher level of {name}"
    return f"the odds that {name} is above {value_of(fit.levels[fit.thresholds.index(key)])}"
