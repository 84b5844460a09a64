"""Forward, backward and stepwise searches among a formula's terms."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import inf, isnan, lgamma, log
from numbers import Real
from typing import Literal, NamedTuple, TypeAlias, cast

import numpy as np

from logitkit.base.arrays import Vector
from logitkit.base.distributions import chi_square_p
from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_choice
from logitkit.base.words import quote
from logitkit.estimate.covariance import needs_sandwich
from logitkit.estimate.model import Model
from logitkit.estimate.retrain import Trained
from logitkit.estimate.submodels import Subfit, Submodels, Subset
from logitkit.rows.block import Block
from logitkit.rows.protocol import Rows
from logitkit.solve.linalg import times
from logitkit.solve.many import invert_parts
from logitkit.stats.hypotheses import Test, statistic, wald_statistic

Direction: TypeAlias = Literal["forward", "backward", "stepwise"]
Criterion: TypeAlias = Literal["p", "aic", "bic"]

# Of each candidate's log-likelihood: far below any gain that decides a step. With many rows, the
# rounding of that sum is larger, so this share of it is allowed.
TOLERANCE, RELATIVE_TOLERANCE = 1e-10, 1e-13
# A criterion must fall by more than this, and candidates this close are tied, so that rounding
# decides nothing: the first in the formula is taken.
MARGIN = 1e-7


@dataclass(frozen=True)
class Rule:
    direction: Direction
    criterion: Criterion
    enter: float
    stay: float
    keep: Subset = ()

    def __post_init__(self) -> None:
        check_choice("direction", self.direction, Direction)
        check_choice("criterion", self.criterion, Criterion)
        for name, value in (("enter", self.enter), ("stay", self.stay)):
            if not isinstance(value, Real) or not 0 < float(value) <= 1:
                raise LogitkitError(
                    f"{name} cannot be {quote(value)}. Give a p-value above 0, such as 0.05."
                )

    def keeping(self, terms: Iterable[int]) -> "Rule":
        return replace(self, keep=tuple(sorted(terms)))


class Move(NamedTuple):
    action: Literal["enter", "remove"]
    term: int
    test: Test
    statistic: float
    df: int
    after: Subset

    @property
    def log_p(self) -> float:
        """It orders p-values that underflow to 0. A term that adds no column has the highest."""
        if not self.df:
            return inf
        if (p := chi_square_p(self.statistic, self.df)) > 1e-300 or isnan(p):
            return log(p)
        a, x = self.df / 2, self.statistic / 2
        return (a - 1) * log(x) - x - lgamma(a) - log(1 - (a - 1) / x)


@dataclass(eq=False)
class Search:
    """One search, which remembers the submodels that it has fitted."""

    submodels: Submodels
    rule: Rule
    fits: dict[Subset, Subfit] = field(default_factory=dict)

    @property
    def start(self) -> Subset:
        every = tuple(range(len(self.submodels.spec.terms)))
        return every if self.rule.direction == "backward" else self.rule.keep

    def moves(self) -> Iterable[Move]:
        """It stops before an entry that would lead back to a model that it has been at."""
        here, seen = self.start, {self.start}
        step = self._by_p if self.rule.criterion == "p" else self._by_criterion
        while (move := step(here)) and not (move.action == "enter" and move.after in seen):
            seen.add(here := move.after)
            yield move

    def fit(self, subset: Subset) -> Subfit:
        if subset not in self.fits:
            self.fits[subset] = self.submodels.alone(subset)
        return self.fits[subset]

    def model(self, subset: Subset) -> Model:
        return self.fit(subset).model or self.submodels.model(subset)

    @property
    def _tests(self) -> tuple[Test, Test]:
        return tests_for(self.submodels)

    def _entries(self, here: Subset) -> dict[int, Subset]:
        if self.rule.direction == "backward":
            return {}
        return {j: tuple(sorted((*here, j))) for j in self.submodels.open_terms(here)}

    def _removals(self, here: Subset) -> dict[int, Subset]:
        if self.rule.direction == "forward":
            return {}
        needed = set(self.rule.keep).union(*(self.submodels.parts[j] for j in here))
        return {j: tuple(i for i in here if i != j) for j in here if j not in needed}

    def _by_criterion(self, here: Subset) -> Move | None:
        """The one entry or removal that lowers the criterion most."""
        now, submodels = self.fit(here), self.submodels
        choices = self._removals(here) | self._entries(here)
        if new := [subset for subset in choices.values() if subset not in self.fits]:
            near = submodels.expansion(cast(Vector, now.theta)) if now.is_firm else submodels.null
            tolerance = max(TOLERANCE, -now.loglik * RELATIVE_TOLERANCE)
            for batch in submodels.batches(new):
                found = submodels.together(batch, near, tolerance)
                self.fits.update(zip(batch, found, strict=True))
        price = 2.0 if self.rule.criterion == "aic" else log(self.model(self.start).n)
        best, least = None, 0.0
        for term, after in choices.items():
            move = self._likelihood_ratio(term, here, after)
            change = (move.df * price - move.statistic) * (1 if move.action == "enter" else -1)
            if move.action == "remove" and not move.df:
                # As in R, the last of the terms that add nothing leaves first.
                best, least = move, -inf
            elif change < least - MARGIN:
                best, least = move, change
        return best

    def _likelihood_ratio(self, term: int, here: Subset, after: Subset) -> Move:
        small, large = (self.fit(subset) for subset in sorted((here, after), key=len))
        gain = max(2 * (large.loglik - small.loglik), 0.0)
        action: Literal["enter", "remove"] = "remove" if term in here else "enter"
        return Move(action, term, "lr", gain, large.k - small.k, after)

    def _by_p(self, here: Subset) -> Move | None:
        """The weakest term leaves if it may; else the strongest candidate enters if it may."""
        removals = [self._removal(j, here, after) for j, after in self._removals(here).items()]
        weakest = _first_highest(removals[::-1], 1)
        if weakest and weakest.log_p > log(self.rule.stay):
            return weakest
        strongest = _first_highest(self._score_tests(here), -1)
        return strongest if strongest and strongest.log_p <= log(self.rule.enter) else None

    def _removal(self, term: int, here: Subset, after: Subset) -> Move:
        model, test = self.model(here), self._tests[1]
        if model.is_aliased.any() or test != "wald":
            return self._tested_last(term, here, after, test)
        slopes = model.slopes(model.spec.terms[here.index(term)])
        value = wald_statistic(model.estimates.take(slopes))
        if isnan(value):
            return self._without_wald(term, here, after)
        return Move("remove", term, "wald", value, len(slopes), after)

    def _score_tests(self, here: Subset) -> list[Move]:
        """One pass over all columns serves every candidate that is far from aliased."""
        submodels, entries = self.submodels, self._entries(here)
        now = self.fit(here)
        test = self._tests[0]
        found: dict[Subset, tuple[float, int]] = {}
        if entries and now.theta is not None and test == "score":
            _, score, information = submodels.expansion(now.theta)
            if not (family := submodels.likelihood).is_canonical:
                information = submodels.sample.compact.sum(family.expected_information, now.theta)
            for batch in submodels.batches(list(entries.values())):
                masks = submodels.masks(batch)
                parts = invert_parts(information, masks)
                scores = score[parts.positions]
                values = np.einsum("bi,bi->b", times(parts.inverses, scores), scores)
                for i in np.flatnonzero(parts.is_clear).tolist():
                    found[batch[i]] = float(values[i]), int(masks[i].sum()) - now.k
        return [
            Move("enter", term, "score", *found[after], after)
            if after in found
            else self._tested_last(term, here, after, test)
            for term, after in entries.items()
        ]

    def _tested_last(self, term: int, here: Subset, after: Subset, test: Test) -> Move:
        """Placed last, a term keeps only the columns that no other term supplies."""
        model = self.submodels.model((*min(here, after, key=len), term))
        slopes = model.slopes(model.spec.terms[-1])
        value = statistic(model, np.eye(len(model.names))[slopes], 0.0, test) if len(slopes) else 0
        if isnan(value):
            return self._without_wald(term, here, after)
        return Move("remove" if term in here else "enter", term, test, value, len(slopes), after)

    def _without_wald(self, term: int, here: Subset, after: Subset) -> Move:
        """An infinite estimate has no Wald test, and does not show that the term is weak."""
        if self._tests[0] != "score":
            raise LogitkitError(
                f"{quote(self.submodels.spec.terms[term].name)} has no Wald test, as it "
                "separates the outcomes or has more columns than there are clusters. Merge its "
                "levels, or leave it out."
            )
        return self._likelihood_ratio(term, here, after)


def tests_for(submodels: Submodels) -> tuple[Test, Test]:
    """The tests by which a term enters and leaves. Only "score" trusts the plain likelihood."""
    options = submodels.options
    if options.method != "ml":
        return "lr", "lr"
    is_adjusted = needs_sandwich(options, submodels.spec.roles) or options.dispersion
    return "wald" if is_adjusted else "score", "wald"


def _first_highest(moves: list[Move], sign: int) -> Move | None:
    best, highest = None, -inf
    for move in moves:
        if (value := sign * move.log_p) > highest + MARGIN:
            best, highest = move, value
    return best


def reselect(submodels: Submodels, rule: Rule, rows: Rows[Block]) -> Trained:
    """The whole search again, on other rows of the design."""
    sample = replace(submodels.sample, rows=rows, compact=rows)
    search = Search(replace(submodels, sample=sample), rule)
    chosen = [search.start, *(move.after for move in search.moves())][-1]
    return Trained.of(search.model(chosen), submodels.picking(chosen))
