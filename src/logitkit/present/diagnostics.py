"""One section for each diagnostic. Where the statistic is refused, so is its section.

A section that is costly to compute takes its table too, for a caller that has it already.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from logitkit.base.words import join, plural
from logitkit.estimate.model import BinaryModel, Model
from logitkit.metrics.calibration import brier_score
from logitkit.present.document import Facts, Format, Note, Section, section, table
from logitkit.present.inference import best_test
from logitkit.present.numbers import (
    chi_square,
    confidence,
    count,
    fixed,
    number,
    percent,
    share,
)
from logitkit.present.pairs import pair_facts
from logitkit.present.sections import TEST_ADJECTIVES, TEST_COLUMNS, limit_columns
from logitkit.stats import discrimination, goodness, specification
from logitkit.stats.collinearity import collinearity
from logitkit.stats.discrimination import Scored
from logitkit.stats.influence import BriefInfluence, brief_influence

FIT_TESTS = {
    "deviance": "Deviance",
    "pearson": "Pearson",
    "hosmer_lemeshow": "Hosmer-Lemeshow",
    "osius_rojek": "Osius-Rojek (z)",
    "stukel": "Stukel",
    "sum_of_squares": "Sum of squares (z)",
}
MEASURES = {
    "std_pearson": "Std. Pearson",
    "std_deviance": "Std. deviance",
    "leverage": "Leverage",
    "c": "C",
    "difdev": "DIFDEV",
}
MOST_PAIRS_SHOWN = 15


def goodness_section(fit: BinaryModel, tests: pd.DataFrame | None = None) -> Section:
    """The omnibus tests. The deviance and Pearson's get no p where patterns are too sparse."""
    tests = goodness.goodness_of_fit(fit) if tests is None else tests.copy()
    title, notes = "Goodness of fit", ["A small p is evidence that the model does not fit."]
    if not tests.loc["deviance", "df"]:
        return section(title, Note("The model is saturated, so there is nothing to test."))
    if goodness.is_sparse(fit):
        tests.loc[["deviance", "pearson"], "p"] = np.nan
        notes.append(
            "The deviance and Pearson's statistic have no p: over a fifth of the counts expected "
            "in the covariate patterns are below 5."
        )
    if goodness.is_off_centre(fit):
        tests.loc["osius_rojek", "p"] = np.nan
        notes.append(
            "The Osius-Rojek z has no p: with patterns this sparse and effects this weak, it is "
            "too high even if the model is true."
        )
    if fit.solution.limit is not None:
        notes.append("The tests leave out the rows that are predicted perfectly.")
    if fit.options.dispersion is not None:
        notes.append("These test the binomial variance, without the allowance for dispersion.")
    if fit.options.method != "ml":
        notes.append("The other tests hold only for maximum likelihood estimates.")
    columns = TEST_COLUMNS | {"statistic": ("Statistic", fixed)}
    valid = tests[tests["statistic"].notna() & (tests["df"] != 0)]
    body = table(valid.rename(FIT_TESTS), columns)
    return section(title, body, *map(Note, notes))


def linearity_section(fit: Model, tests: pd.DataFrame | None = None) -> Section:
    test = best_test(fit)
    tests = specification.linearity(fit, test=test) if tests is None else tests
    # A variable that is aliased, or constant within sets, has no line to bend.
    tests = tests[tests["df"] != 0]
    if tests.empty:
        return section("Linearity", Note("No variable is entered as a line through many values."))
    note = f"{TEST_ADJECTIVES[test]} tests for adding a spline in each variable."
    note += " A small p is evidence of a curve."
    return section("Linearity", table(tests, TEST_COLUMNS), Note(note))


def interaction_section(fit: Model, tests: pd.DataFrame | None = None) -> Section:
    test = best_test(fit)
    tests = specification.interactions(fit, test=test) if tests is None else tests
    tests = tests.sort_values("p", kind="stable")
    if tests.empty:
        return section("Interactions", Note("There is no pair of main effects left to multiply."))
    notes = [f"{TEST_ADJECTIVES[test]} tests for adding each product alone."]
    tried = int(tests["p"].count())
    if tried > 1:
        notes.append(
            f"Among {tried:,} tests some small p may be chance: Bonferroni's bound for 0.05 is "
            f"{0.05 / tried:.2g}."
        )
    if len(tests) > MOST_PAIRS_SHOWN:
        notes.append(f"The {MOST_PAIRS_SHOWN} smallest p are shown.")
    if tried < len(tests):
        notes.append(f"{plural(len(tests) - tried, 'product')} could not be estimated.")
    body = table(tests.head(MOST_PAIRS_SHOWN), TEST_COLUMNS)
    return section("Interactions", body, Note(" ".join(notes)))


def collinearity_section(fit: Model, factors: pd.DataFrame | None = None) -> Section:
    factors = collinearity(fit) if factors is None else factors.copy()
    if len(factors) < 2:
        return section("Collinearity", Note("It takes two terms to be collinear."))
    factors["wider"] = factors["gvif"] ** (1 / (2 * factors["df"].clip(1)))
    columns: dict[str, tuple[str, Format]] = {
        "gvif": ("GVIF", fixed),
        "df": ("df", count),
        "wider": ("SE factor", fixed),
    }
    note = (
        "The SE factor says how many times wider a term's limits are than if it were unrelated "
        "to the others. Large values are harmless among a variable's own powers and products."
    )
    return section("Collinearity", table(factors, columns), Note(note))


def association_section(fit: Scored, *, level: float = 0.95) -> Section:
    """The area under the ROC curve, and the pairs behind it."""
    rows = discrimination.predictions(fit)
    pairs, curve = discrimination.association(rows), discrimination.roc(rows, level=level)
    limits = f" ({confidence(level)} limits {share(curve.lower)} to {share(curve.upper)})"
    facts = (
        ("Area under ROC (c)", share(curve.auc) + limits * (curve.se > 0)),
        *pair_facts(pairs),
        ("Best cutoff (Youden)", number(curve.best_cutoff, 3)),
    )
    note = "c is the chance that an event has a higher probability than a non-event."
    if rows.is_binned:
        bound = pairs["tied"] / pairs["pairs"] / 2
        note += f" The rows were ranked in narrow bins, which moves c by at most {bound:.0e}."
    if rows.in_sample:
        note += " On the rows that the model was fitted to, it is optimistic."
    return section("Discrimination", Facts(facts), Note(note))


def classification_section(
    fit: Scored, cutoff: float | Iterable[float] = 0.5, *, leave_one_out: bool = False
) -> Section:
    rates = discrimination.classification(fit, cutoff, leave_one_out)
    columns: dict[str, tuple[str, Format]] = {
        **{name: (name.upper(), count) for name in ("tp", "fp", "tn", "fn")},
        **{name: (name.title(), percent) for name in ("accuracy", "sensitivity", "specificity")},
        **{name: (name.upper(), percent) for name in ("ppv", "npv")},
    }
    note = "An event is predicted where the probability is at least the cutoff."
    note += " Each trial is classified by the estimate without it." * leave_one_out
    note += " Counts are weighted." * fit.is_weighted
    body = table(rates.rename(lambda value: f"{value:.4g}"), columns, stub="Cutoff")
    return section("Classification", body, Note(note))


def calibration_section(fit: Scored, *, groups: int = 10, level: float = 0.95) -> Section:
    """Observed against predicted rates. A fit's own rows get no intercept or slope."""
    rows = discrimination.predictions(fit)
    facts, note = [("Brier score", number(brier_score(rows.tally)))], None
    if not rows.in_sample:
        measures = discrimination.calibration(rows)
        facts += [(name.title(), share(measures[name])) for name in ("intercept", "slope")]
        note = Note(
            "Ideally the intercept is 0 and the slope 1. An intercept above 0 says that the "
            "probabilities are too low, and a slope below 1 that they are too extreme."
        )
    columns: dict[str, tuple[str, Format]] = {
        "n": ("n", count),
        "predicted": ("Predicted", percent),
        "observed": ("Observed", percent),
    }
    if not rows.dependence:
        columns |= limit_columns(level, percent)
    if not (rows.dependence or rows.in_sample):
        test = goodness.hosmer_lemeshow(rows, groups)
        facts.append(("Hosmer-Lemeshow", chi_square(test.statistic, test.df, test.p)))
    curve = table(
        discrimination.calibration_curve(rows, groups, level=level), columns, stub="Group"
    )
    return section("Calibration", Facts(tuple(facts)), note, curve)


def influence_section(
    fit: BinaryModel, brief: BriefInfluence | None = None, *, rows: int = 0
) -> Section:
    """The extremes of each measure. Only with `rows` are that many rows listed by their labels."""
    values, moves = brief or brief_influence(fit)
    sizes = {title: values[name].abs() for name, title in MEASURES.items()}
    extremes = pd.DataFrame([size.quantile([0.5, 0.99, 1]).to_numpy() for size in sizes.values()])
    extremes.index = pd.Index(list(sizes))
    headers = ("Median", "99th percentile", "Largest")
    columns = {header: (header, share) for header in headers}
    spread = table(extremes.set_axis(headers, axis=1), columns, caption="Sizes, without sign")
    largest = moves.dropna().nlargest(3)
    moved = join(f"{fixed(size)} for {name}" for name, size in largest.items())
    notes = [f"The largest changes from leaving out a row, in standard errors: {moved}."]
    notes *= bool(moved)
    if alone := int((values["leverage"].notna() & values["c"].isna()).sum()):
        notes.append(f"The leverage is 1 in {plural(alone, 'row')}, which the fit must match.")
    listed = None
    if rows:
        chosen = {"p": "p"} | MEASURES
        columns = {name: (title, share) for name, title in chosen.items()}
        listed = table(values.nlargest(rows, "c"), columns, stub="Row", caption="Largest C")
    return section("Influence", spread, listed, *map(Note, notes))
