"""The sections that only the reports of ordinal and nominal fits have."""

from functools import partial
from math import ceil

import numpy as np
import pandas as pd

from logitkit.base.arrays import Vector
from logitkit.base.errors import LogitkitError
from logitkit.base.words import join, label, quotes
from logitkit.estimate.multilevel import MultilevelModel, OrdinalModel
from logitkit.present.diagnostics import FIT_TESTS
from logitkit.present.document import (
    Column,
    Content,
    Figure,
    Note,
    Section,
    Table,
    left_out,
    names_column,
    section,
    table,
)
from logitkit.present.multilevel import plots
from logitkit.present.multilevel.summary import TEST_NAMES, assumption
from logitkit.present.numbers import count, fixed, percent
from logitkit.present.pairs import ORDERED_PAIRS, pair_section
from logitkit.present.report.checks import (
    FALSE_ALARM,
    OMNIBUS_FALSE_ALARM,
    Check,
    alarms,
    named_check,
)
from logitkit.present.report.parts import part
from logitkit.present.report.subsample import can_afford
from logitkit.present.sections import TEST_COLUMNS
from logitkit.present.wording import p_is
from logitkit.stats import level_fit
from logitkit.stats.effects import marginal_effects
from logitkit.stats.proportional_odds import proportional_odds_test, routine_test, testable_terms

# A page is wide enough for a column for each of so many levels.
LEVELS_ACROSS = 5


def check_slopes(fit: OrdinalModel, level: float) -> Check:
    """The summary's test, the same term by term, and the picture of what they compare."""
    title = assumption(fit).capitalize()
    try:
        terms, overall = testable_terms(fit), routine_test(fit)
        if overall.empty:
            raise LogitkitError("It is slow or undefined here. Call proportional_odds_test().")
    except LogitkitError as error:
        return Check(part(title, left_out("", error)), is_done=False)
    kind, p = overall.index[0], overall["p"].iloc[0]
    tests, worst = overall.set_axis(["All terms"]), ""
    if len(terms) > 1 and can_afford(fit, len(terms)):
        by_term = proportional_odds_test(fit, kind, by_term=True)
        tests, suspects = pd.concat([tests, by_term]), alarms(by_term)
        worst = f", most clearly for {quotes(suspects.index)}" * (not suspects.empty)
    shown = part(
        title,
        table(tests, TEST_COLUMNS),
        Note(f"{TEST_NAMES[kind]} tests. A small p is evidence that a slope differs by threshold."),
        Figure(
            partial(plots.plot, fit, "proportional_odds", level=level),
            f"Under {assumption(fit)}, each panel's points lie near its line.",
        ),
    )
    caution = (
        f"There is evidence against {assumption(fit)} ({p_is(p)}){worst}. Where a slope differs "
        "between thresholds, its one estimate is an average. The plot under "
        f'"{title}" shows whether the differences are large enough to matter. If so, free the '
        "term with nonproportional=, or use a nominal model."
    )
    return Check(shown, caution if p < FALSE_ALARM else "")


@named_check("Goodness of fit")
def check_fit(fit: MultilevelModel) -> Check:
    plots.require_few_levels(fit)
    tests = _valid_fit_tests(fit)
    failed = alarms(tests, OMNIBUS_FALSE_ALARM)
    evidence = join(f"{FIT_TESTS[name]} {p_is(p)}" for name, p in failed.items())
    caution = f"The model does not fit exactly ({evidence}). Look for a missing curve or product."
    return Check(goodness_section(fit, tests), "" if failed.empty else caution)


def goodness_section(fit: MultilevelModel, tests: pd.DataFrame | None = None) -> Section:
    title, tests = "Goodness of fit", _valid_fit_tests(fit) if tests is None else tests
    if not tests.loc["deviance", "df"]:
        return section(
            title, Note("The model fits each covariate pattern exactly: no test exists.")
        )
    notes = ["A small p is evidence that the model does not fit."]
    if np.isnan(tests.loc["deviance", "p"]):
        notes.append(
            "The deviance and Pearson's statistic have no p: too many of the counts expected in "
            "the covariate patterns are below 5."
        )
    if (level_fit.hosmer_lemeshow(fit).table["expected"] < 1).to_numpy().any():
        notes.append("Hosmer-Lemeshow's p is rough: some of its expected counts are below 1.")
    return section(title, table(tests.rename(FIT_TESTS), TEST_COLUMNS), *map(Note, notes))


def _valid_fit_tests(fit: MultilevelModel) -> pd.DataFrame:
    tests = level_fit.goodness_of_fit(fit)
    if not tests.loc["deviance", "df"]:
        return tests.assign(p=np.nan)
    if level_fit.is_sparse(fit):
        tests.loc[["deviance", "pearson"], "p"] = np.nan
    return tests


def effect_tables(fit: MultilevelModel, level: float) -> list[Content]:
    """Variables by levels, in percentage points."""
    effects, levels = marginal_effects(fit, level=level), fit.levels
    names = names_column(effects.index.get_level_values(-1)[: len(effects) // len(levels)])
    points = 100 * effects[["estimate", "se"]].to_numpy().reshape(len(levels), -1, 2)
    # Each variable gets the decimals that give its largest entry two or three digits.
    sizes = np.fmax.reduce(np.abs(points), axis=(0, 2), initial=1e-9)
    decimals = np.maximum(1 - np.floor(np.log10(sizes)), 1).astype(int).tolist()
    columns = [
        Column(label(outcome), tuple(map(_with_error, own, decimals)))
        for outcome, own in zip(levels, points, strict=True)
    ]
    across = ceil(len(levels) / ceil(len(levels) / LEVELS_ACROSS))
    caption = "Average marginal effects on the probability of each level"
    note = (
        "In percentage points, with standard errors in brackets. A number has a slope, for one "
        "unit; a factor's level has its difference from the reference. Over the levels, each "
        "sums to 0."
    )
    tables = (
        Table((names, *columns[j : j + across]), "" if j else caption)
        for j in range(0, len(levels), across)
    )
    return [*tables, Note(note)]


def _with_error(pair: Vector, decimals: int) -> str:
    return f"{fixed(pair[0], decimals)} ({fixed(pair[1], decimals)})"


def association_section(fit: OrdinalModel) -> Section:
    return pair_section(level_fit.association(fit), ORDERED_PAIRS)


def confusion_section(fit: level_fit.Scored) -> Section:
    plots.require_few_levels(fit)
    counts = level_fit.confusion_matrix(fit)
    columns = (Column(label(level), tuple(map(count, own))) for level, own in counts.items())
    caption = "Observed levels, by the most probable level"
    cells = counts.to_numpy()
    right, by_guess = cells.trace() / cells.sum(), cells.sum(axis=1).max() / cells.sum()
    fitted = " These are the rows fitted, so the share is optimistic."
    note = (
        f"The most probable level is the observed one in {percent(right)} of rows, against "
        f"{percent(by_guess)} for always naming the commonest."
        f"{fitted * isinstance(fit, MultilevelModel)}{' Counts are weighted.' * fit.is_weighted}"
    )
    if len(counts) > LEVELS_ACROSS:
        return section(
            "Classification", Figure(partial(plots.confusion, fit), f"{caption}."), Note(note)
        )
    body = Table((names_column(counts.index, "Observed"), *columns), caption)
    return section("Classification", body, Note(note))
