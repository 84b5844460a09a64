"""What a model says of each variable, in sentences. Any family that has `equations` can use it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import exp, isfinite, isinf, isnan, log
from typing import Any

import numpy as np

from logitkit.base.words import join, plural, quotes
from logitkit.estimate.model import Model
from logitkit.present.numbers import confidence
from logitkit.present.prose.comparisons import Comparison, Subject, interactions
from logitkit.present.prose.differences import Result
from logitkit.present.wording import named, p_is, rounded, rounded_alike, rounded_ratios, value_of
from logitkit.stats.coefficients import aliased
from logitkit.stats.hypotheses import type3

# exp() overflows a little beyond this.
LARGEST_LOG = 700.0


def paragraphs(
    fit: Model,
    found: Mapping[Subject, Sequence[Result]],
    *,
    odds: str | Callable[[Any], str] | None = None,
    level: float = 0.95,
    aside: Callable[[Result], str] = lambda result: "",
) -> list[str]:
    """A paragraph for each subject. `aside` adds a sentence on its first result.

    `odds` is a phrase that starts "the odds", such as "the odds of a higher grade", or a function
    that gives one for each key of `fit.equations`. A binary fit needs none.
    """
    others = len(found) > 1 or fit.spec.roles.offset is not None
    has_products = any(len(term.predictors) > 1 for term in fit.spec.terms)
    tests = type3(fit)["p"].to_dict() if has_products else {}
    written = []
    for subject, own in found.items():
        sentences = _preamble(fit, subject, own, tests)
        keys = list(dict.fromkeys(result.key for result in own))
        for key, group in groupby(sorted(own, key=lambda r: keys.index(r.key)), lambda r: r.key):
            phrase = odds(key) if callable(odds) else odds or event_odds(fit)
            # That the others are held fixed is said once, not for each equation.
            voice = _Voice(fit, phrase, f"{confidence(level)} CI", others and key == keys[0], aside)
            sentences += voice.sentences(list(group))
        written.append(" ".join(filter(None, sentences)))
    return written


def event_odds(fit: Model, outcome: str | None = None) -> str:
    if outcome is not None:
        return f"the odds of {outcome}"
    response = fit.spec.response
    if not response.levels:
        return f"the odds of an event ({named(response.name)})"
    return f"the odds that {named(response.name)} is {value_of(response.levels[-1])}"


def _change(comparison: Comparison) -> str:
    """What is compared with what, as the subject of a sentence."""
    subject, to, start, _ = comparison
    name = named(subject.name)
    if subject.shape == "line":
        size = abs(float(to))
        more = "more" if float(to) > 0 else "fewer"
        if size == 1:
            return f"each unit {'more' if float(to) > 0 else 'less'} of {name}"
        return f"each {size:,.12g} {more} units of {name}"
    if subject.shape == "log":
        return f"each doubling of {name}" if to == 2 else f"each 10% more of {name}"
    return f"having {name} = {value_of(to)} rather than {value_of(start)}"


def _where(comparison: Comparison) -> str:
    places = [f"{named(s.name)} is {value_of(value)}" for s, value in comparison.where.items()]
    return f"where {join(places)}" if places else ""


def _preamble(
    fit: Model, subject: Subject, own: Sequence[Result], tests: Mapping[str, float]
) -> list[str]:
    name, count = named(subject.name), len(subject.spread.values)
    if count == 1:
        return [f"Every row has the same {name}, so its association cannot be estimated."]
    if not own:
        return [f"With {plural(count, 'level')}, {name} is better read from a table or a plot."]
    sentences = []
    if subject.shape == "curve":
        sentences.append(
            f"The model gives {name} no constant slope, so no one number describes it."
        )
    if partners := own[0].comparison.where:
        terms = interactions(fit, subject)
        highest = [t for t in terms if not any({*t.predictors} < {*u.predictors} for u in terms)]
        evidence = [
            p_is(tests[term.name]) + f" for {named(term.name)}" * (len(highest) > 1)
            for term in highest
            if isfinite(tests.get(term.name, np.nan))
        ]
        sentences.append(
            f"The model lets the association of {name} vary with "
            + join(named(partner.name) for partner in partners)
            + f" (Wald test of interaction: {join(evidence)})" * bool(evidence)
            + "."
        )
        if all(result.comparison.where == partners for result in own):
            sentences.append("One case follows; contrast() and the effect plot give the others.")
    return sentences


@dataclass(frozen=True)
class _Voice:
    """How to speak of one equation."""

    fit: Model
    odds: str
    interval: str
    has_others: bool
    aside: Callable[[Result], str]

    @property
    def is_logit(self) -> bool:
        return self.fit.options.link == "logit"

    def sentences(self, group: list[Result]) -> list[str]:
        """The first finite result in full, which shows how to read the rest."""
        finite = [r for r in group if isfinite(r.estimate)]
        said = [self._in_full(finite[0]), self.aside(finite[0])] if finite else []
        if rest := [f"{self._numbers(r, '')} {_tag(r, group)}" for r in finite[1:]]:
            said.append(f"The {'ratio' if self.is_logit else 'shift'} is {join(rest, most=99)}.")
        unsure = [r for r in finite if r.lower <= 0 <= r.upper]
        if unsure and len(group) == 1:
            said.append(f"The direction is uncertain: {self._range(unsure[0])}.")
        elif unsure:
            which = "in each case" if unsure == group else join(_tag(r, group) for r in unsure)
            said.append(f"The data leave the direction uncertain {which}.")
        said += [self._endless(r) for r in group if isinf(r.estimate)]
        if lost := [r for r in group if isnan(r.estimate)]:
            said.append(self._undetermined(lost, group))
        return said

    def _in_full(self, result: Result) -> str:
        held = ", with the other variables held fixed" * self.has_others
        if self.is_logit:
            size = self._numbers(result, f" times {self.odds}")
            # From twice the odds upwards, a percentage is harder to read than the ratio.
            is_modest = abs(result.estimate) > 1e-9 and result.estimate < log(2)
            gap = f", or {_percent(result.estimate)} odds" * is_modest
            return _opening(result, f"with {size}{gap}{held}.")
        size = self._numbers(result, f" on the {self.fit.options.link} scale")
        side = "higher" if result.estimate > 0 else "lower"
        chance = self.odds.replace("the odds", f"a {side} probability", 1)
        return _opening(result, f"with {chance}{held}: a shift of {size}.")

    def _written(self, *values: float) -> list[str]:
        if not self.is_logit:
            return rounded_alike(*values)
        return rounded_ratios(*(np.inf if v > LARGEST_LOG else exp(v) for v in values))

    def _numbers(self, result: Result, between: str) -> str:
        estimate, lower, upper = self._written(result.estimate, result.lower, result.upper)
        if isnan(result.lower):
            return estimate + between
        return f"{estimate}{between} ({f'{self.interval} ' * bool(between)}{lower} to {upper})"

    def _range(self, result: Result) -> str:
        if not self.is_logit:
            return "the data fit a lower probability as well as a higher one"
        lower, upper = _percent(result.lower), _percent(result.upper)
        return f"the data fit anything from {lower} to {upper} odds"

    def _endless(self, result: Result) -> str:
        is_up = result.estimate > 0
        bound = result.lower if is_up else result.upper
        what = self.odds if self.is_logit else self.odds.replace("odds", "probability", 1)
        measure = "ratio" if self.is_logit else f"shift on the {self.fit.options.link} scale"
        limit = (
            f", but the {self.interval} puts the {measure} at {self._written(bound)[0]} or "
            f"{'more' if is_up else 'less'}"
            + ", which leaves the direction uncertain"
            * (result.lower <= 0 <= result.upper)
        )
        return _opening(
            result,
            f"with a {'rise' if is_up else 'fall'} in {what} too steep to estimate, because "
            f"of separation. There is no finite estimate{limit if isfinite(bound) else ''}.",
        )

    def _undetermined(self, lost: list[Result], group: list[Result]) -> str:
        name = named(group[0].comparison.subject.name)
        which = "" if lost == group else " " + join(_tag(r, group) for r in lost)
        reasons = ["separation"] * (self.fit.solution.limit is not None)
        if names := aliased(self.fit):
            reasons.append(f"the dependence among columns that left out {quotes(names)}")
        because = f", because of {join(reasons, 'or')}" * bool(reasons)
        return f"The data do not determine the association of {name}{which}{because}."


def _opening(result: Result, rest: str) -> str:
    text = ", ".join(filter(None, (_where(result.comparison), _change(result.comparison))))
    subject, to, *_ = result.comparison
    is_plural = subject.shape == "line" and abs(float(to)) != 1
    verb = "go" if is_plural else "goes"
    if result.lower <= 0 <= result.upper:
        verb = f"{'are' if is_plural else 'is'} estimated to go"
    return f"{text[0].upper()}{text[1:]} {verb} {rest}"


def _tag(result: Result, group: Sequence[Result]) -> str:
    """What tells a result from the others of its paragraph."""
    subject, to, start, setting = result.comparison
    parts = []
    if any(r.comparison.to != to for r in group):
        against = f" rather than {value_of(start)}" * (subject.shape == "curve")
        parts.append(f"for {value_of(to)}{against}")
    if any(r.comparison.where != setting for r in group):
        parts.append(_where(result.comparison))
    return " ".join(parts)


def _percent(log_ratio: float) -> str:
    """A ratio as "40% higher"."""
    gap = 100 * np.expm1(min(log_ratio, LARGEST_LOG))
    if gap < -99.5:
        return "over 99% lower"
    if gap > 1e5:
        return "vastly higher"
    return f"{rounded(abs(gap), 2 if abs(gap) < 100 else 3)}% {'higher' if gap > 0 else 'lower'}"
