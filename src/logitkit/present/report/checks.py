"""A report's diagnostics. Each is computed once, for its section and for its caution."""

from collections.abc import Callable, Sequence
from functools import wraps
from math import comb, prod
from typing import NamedTuple, TypeVar

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.words import in_formula, join, quote, quotes
from logitkit.estimate.model import Model
from logitkit.present import diagnostics
from logitkit.present.document import Note, Section, left_out
from logitkit.present.inference import best_test
from logitkit.present.numbers import fixed
from logitkit.present.report.parts import part
from logitkit.present.report.subsample import require_affordable, subsample
from logitkit.present.wording import p_is
from logitkit.stats import specification
from logitkit.stats.collinearity import collinearity

Fitted = TypeVar("Fitted", bound=Model)

# The chance that one check raises a false alarm is at most this, by Bonferroni's bound.
FALSE_ALARM = 0.05
# The omnibus tests are less exact, and say less about what to do.
OMNIBUS_FALSE_ALARM = 0.01
LARGEST_VIF = 10
MOST_PAIRS = 28


class Check(NamedTuple):
    section: Section
    caution: str = ""
    is_done: bool = True


def named_check(title: str) -> Callable[[Callable[[Fitted], Check]], Callable[[Fitted], Check]]:
    """Where the statistic is refused, the section says why."""

    def decorate(run: Callable[[Fitted], Check]) -> Callable[[Fitted], Check]:
        @wraps(run)
        def checked(fit: Fitted) -> Check:
            try:
                found = run(fit)
            except LogitkitError as error:
                return Check(part(title, left_out("", error)), is_done=False)
            return found._replace(section=part(title, found.section))

        return checked

    return decorate


def attention_section(
    cautions: Sequence[str], made: Sequence[Check], looked_for: Sequence[str] = ("separation",)
) -> Section:
    """The fit's cautions and those of the checks. `looked_for` is what the former cover."""
    done = [check.section.title.lower() for check in made if check.is_done]
    skipped = join(check.section.title.lower() for check in made if not check.is_done)
    checked = join([*looked_for, "missing values", *done])
    amiss = [*cautions, *(check.caution for check in made)]
    found = [Note(text, attention=True) for text in amiss if text]
    all_clear = Note(f"Nothing stands out in the checks of {checked}.")
    note = Note(f"Not checked, for reasons given below: {skipped}.") if skipped else None
    return part("Needs attention", found or all_clear, note)


@named_check("Linearity")
def check_linearity(fit: Model) -> Check:
    numbers = (p for p in fit.spec.predictors.values() if not (p.levels or p.expression.is_basis))
    tested, how = subsample(fit, len(list(numbers)), "linearity()")
    tests = specification.linearity(tested, test=best_test(fit))
    shown = part("", diagnostics.linearity_section(tested, tests), Note(how) if how else None)
    if (curved := alarms(tests)).empty:
        return Check(shown)
    example = f"rcs({in_formula(curved.index[0])}, {specification.KNOTS})"
    return Check(
        shown,
        f"There is evidence of curvature in {_evidence(curved)}, which the estimates shown do not "
        f"describe. Fit a spline, as in {example}, or a factor where there are few values, and "
        'look at plot("effect").',
    )


@named_check("Interactions")
def check_interactions(fit: Model) -> Check:
    pairs = comb(sum(len(term.predictors) == 1 for term in fit.spec.terms), 2)
    if pairs > MOST_PAIRS:
        raise LogitkitError(
            f"There are {pairs:,} pairs of terms, and a report tests up to {MOST_PAIRS}. "
            "Call interactions() with the terms of interest."
        )
    # A product of two factors can be many times as wide as the model.
    stretch = 1 + prod(sorted(len(term.columns) for term in fit.spec.terms)[-2:]) // (fit.k + 1)
    require_affordable(fit, pairs and pairs - 1 + stretch**2, "interactions()")
    tests = specification.interactions(fit, test=best_test(fit))
    shown = diagnostics.interaction_section(fit, tests)
    if (found := alarms(tests)).empty:
        return Check(shown)
    return Check(
        shown,
        f"There is evidence of interaction: {_evidence(found)}. Where one variable's association "
        "depends on another, a single estimate is only an average. If that is plausible, add the "
        "product to the formula and read it with subgroups() or contrast().",
    )


@named_check("Collinearity")
def check_collinearity(fit: Model) -> Check:
    factors = collinearity(fit)
    shown = diagnostics.collinearity_section(fit, factors)
    variables = {
        t.name: {c for p in t.predictors for c in p.expression.columns} for t in fit.spec.terms
    }
    uses = pd.Series([name for names in variables.values() for name in names]).value_counts()
    # A variable is bound to be collinear with its own powers and products, which is harmless.
    alone = [term for term, names in variables.items() if all(uses[name] == 1 for name in names)]
    factors = factors.loc[alone].query("df > 0")
    inflation = (factors["gvif"] ** (1 / factors["df"])).sort_values(ascending=False)
    if (high := inflation[inflation > LARGEST_VIF]).empty:
        return Check(shown)
    return Check(
        shown,
        f"Collinearity: the other terms nearly determine {quotes(high.index)}, which makes limits "
        f"up to {fixed(high.iloc[0] ** 0.5, 1)} times as wide. Predictions are unharmed, but these "
        "estimates are hard to read apart. Drop or combine such terms, or test them together "
        "with test().",
    )


def alarms(tests: pd.DataFrame, chance: float = FALSE_ALARM) -> pd.Series:
    """The p-values that are too small for chance among so many, smallest first."""
    p = tests["p"].dropna()
    return p[p * len(p) < chance].sort_values()


def _evidence(p: pd.Series) -> str:
    return join((f"{quote(name)} ({p_is(value)})" for name, value in p.items()), most=4)
