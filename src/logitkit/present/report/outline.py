"""The order of a fit's report, and the sections that every family's has."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse

import pandas as pd

from logitkit.base.options import Interval
from logitkit.estimate.model import Model
from logitkit.present import paper, sections
from logitkit.present.document import Bullets, Facts, Figure, Note, Section, Text, left_out, table
from logitkit.present.limits import can_profile
from logitkit.present.numbers import share
from logitkit.present.plots.estimates import forest
from logitkit.present.prose.account import NO_FINDINGS, Account, Asked
from logitkit.present.report.parts import part
from logitkit.present.report.subsample import can_afford
from logitkit.stats.hypotheses import Test, type3
from logitkit.stats.odds_ratios import odds_ratios

MOST_FINDINGS = 10
LEADING_FINDINGS = 6
MOST_CURVES = 4
REMAINING = "The other variables"
# The work of these, in fits of the whole model.
FITS_A_PROFILE = 12
FITS_FOR_CRUDE = 4


def outline(
    fit: Model,
    account: Account,
    extras: Sequence[Section],
    *,
    front: Iterable[Section],
    curves: Iterable[Figure] = (),
    effects: Iterable[Section] = (),
    coefficients: Section,
    power: Section,
    histograms: Figure | None = None,
    back: Iterable[Section],
) -> Iterator[Section]:
    """The keywords are the family's own parts, in the order in which they appear."""
    asked = account.asked._replace(units=_steps_taken(fit, account))
    leading, remaining = _findings(account)
    yield from front
    yield part("Findings", leading, _forest(fit, asked), curves, map(Note, account.guidance))
    yield from filter(paper.is_description, extras)
    yield from effects
    if fit.options.link == "logit" and fit.spec.terms:
        yield part("Odds ratios", lambda: _odds_ratios(fit, asked))
    yield coefficients
    if any(len(fit.slopes(term)) > 1 for term in fit.spec.terms):
        yield part("Tests of each term", lambda: _term_tests(fit, asked.ci or fit.default_interval))
    yield sections.global_test_section(fit)
    yield remaining
    yield part(power.title, power, Text(" ".join(account.trio)), Note(account.baseline), histograms)
    yield from back
    yield from filterfalse(paper.is_description, extras)
    yield part("Methods", Text(account.methods))


def opening(
    fit: Model,
    facts: Iterable[tuple[str, str]],
    counts: Iterable[tuple[str, str]],
    r2: pd.Series,
    *more: tuple[str, str],
) -> Section:
    """The counts and the trio in large type, then the summary's facts, less the counts."""
    trio = ((f"{name} R²", share(r2[key])) for key, name in sections.TRIO_NAMES.items())
    overview = sections.overview(fit, *(fact for fact in facts if fact[0] != "Used"), amiss=())
    return part("", Facts((*counts, *trio, *more), prominent=True), overview)


def unasked_interval(fit: Model) -> Interval | None:
    """Profile limits under separation, where Wald's fail, if they are valid and not too slow."""
    is_valid = fit.solution.limit is not None and can_profile(fit)
    return "profile" if is_valid and can_afford(fit, FITS_A_PROFILE * fit.k) else None


def _steps_taken(fit: Model, account: Account) -> dict[str, float]:
    """The `units` that make a table or a plot agree with the sentences."""
    steps = {
        subject.name: float(own[0].comparison.to)
        for subject, own in account.found.items()
        if own and subject.shape == "line" and subject.name in fit.spec.predictors
    }
    return {name: step for name, step in steps.items() if step != 1}


def _findings(account: Account) -> tuple[Section, Section]:
    """Those to lead with, and the rest."""
    found, said = account.found, account.findings
    if len(said) <= MOST_FINDINGS:
        every = Bullets(tuple(said)) if said else Text(NO_FINDINGS)
        return part("Findings", every), part(REMAINING)
    strengths = [max((result.strength for result in own), default=0.0) for own in found.values()]
    first = sorted(range(len(said)), key=lambda i: -strengths[i])[:LEADING_FINDINGS]
    note = (
        f"These are the {LEADING_FINDINGS} of {len(said):,} variables with the clearest evidence. "
        f'The largest of many estimates tend to be too large. The rest are under "{REMAINING}".'
    )
    rest = tuple(text for i, text in enumerate(said) if i not in first)
    leading = Bullets(tuple(said[i] for i in first))
    return part("Findings", leading, Note(note)), part(REMAINING, Bullets(rest))


def _forest(fit: Model, asked: Asked) -> Figure | None:
    _, units, ci, level = asked
    if not any(sections.reading(fit, term)[0] for term in fit.spec.terms):
        return None
    caption = "Each estimate with its limits, adjusted for the rest of the model."
    return Figure(partial(forest, fit, units=units, ci=ci, level=level), caption)


def _odds_ratios(fit: Model, asked: Asked) -> Section:
    _, units, ci, level = asked
    if not (fit.spec.formula.intercept or fit.strata) or fit.held is None:
        ratios = odds_ratios(fit, ci, units=units, level=level)
        return sections.odds_ratio_section(fit, ratios, level, units)
    has_others = len(fit.spec.terms) > 1
    crude = has_others and can_afford(fit, FITS_FOR_CRUDE)
    shown = paper.ratio_section(paper.table(fit, crude, ci=ci, units=units, level=level))
    note = left_out("crude odds ratios", "They are slow for a model of this size. Call table().")
    return part("", shown, note if has_others and not crude else None)


def _term_tests(fit: Model, ci: Interval) -> Section:
    test: Test = "lr" if ci == "profile" else "wald"
    note = f"{sections.TEST_ADJECTIVES[test]} tests of all a term's coefficients, given the others."
    tests = type3(fit, test)
    return part("", table(tests[tests["df"] != 0], sections.TEST_COLUMNS), Note(note))
