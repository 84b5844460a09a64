"""The sections that show a table's tests and estimates."""

import numpy as np
import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.words import plural
from logitkit.present import document
from logitkit.present.crosstab import suits
from logitkit.present.crosstab.grids import MOST_STRATA, residual_table
from logitkit.present.document import Column, Content, Facts, Note, Table, Text, left_out
from logitkit.present.numbers import (
    chi_square,
    confidence,
    count,
    fixed,
    number,
    p_equals,
    ratio,
    share,
)
from logitkit.present.sections import TEST_COLUMNS, limit_columns
from logitkit.tables.agreement import kappa, symmetry
from logitkit.tables.cells import is_sparse, quotient, under_independence
from logitkit.tables.fisher import fisher
from logitkit.tables.independence import tests, trend
from logitkit.tables.measures import measures
from logitkit.tables.risks import comparison, risks
from logitkit.tables.stratified import cmh, common_odds_ratio
from logitkit.tables.table import Contingency

Contents = list[Content | None]

TEST_NAMES = {
    "pearson": "Pearson",
    "lr": "Likelihood ratio",
    "yates": "Yates",
    "mantel_haenszel": "Mantel-Haenszel (linear)",
}
RISK_NAMES = ("Odds ratio", "Relative risk", "Risk difference")
NOMINAL = {
    "phi": "Phi",
    "contingency": "Contingency coefficient",
    "cramers_v": "Cramér's V",
    "lambda_cr": "Lambda, column given row",
    "lambda_rc": "Lambda, row given column",
    "lambda_symmetric": "Lambda, symmetric",
    "uncertainty_cr": "Uncertainty, column given row",
    "uncertainty_rc": "Uncertainty, row given column",
    "uncertainty_symmetric": "Uncertainty, symmetric",
}
ORDINAL = {
    "gamma": "Gamma",
    "tau_b": "Kendall's tau-b",
    "tau_c": "Stuart's tau-c",
    "somers_d_cr": "Somers' D, column given row",
    "somers_d_rc": "Somers' D, row given column",
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
}
BRIEF = ("cramers_v", "lambda_cr", "uncertainty_cr", "gamma", "tau_b", "somers_d_cr", "spearman")


def independence(table: Contingency, level: float, seed: int) -> Contents:
    """The exact test comes first where the chi-square tests are in doubt."""
    found = tests(table)
    shown = found if suits.is_ordinal(table) else found.drop("mantel_haenszel")
    large_sample = document.table(shown.rename(TEST_NAMES), TEST_COLUMNS)
    exact = _exact_test(table, level, seed) if suits.needs_exact_test(table) else []
    residuals = None if suits.is_fourfold(table) else residual_table(table)
    if not is_sparse(table):
        return [large_sample, *exact, residuals]
    fitted = under_independence(table.filled("")[0].sum(axis=0))
    doubt = (
        f"Expected counts are below 5 in {(fitted < 5).sum():,} of {fitted.size:,} cells, and the "
        f"least is {number(fitted.min(), 2)}, so the chi-square tests may mislead."
    )
    return [*exact, Note(doubt, attention=True), large_sample, residuals]


def _exact_test(table: Contingency, level: float, seed: int) -> Contents:
    try:
        result = fisher(table, level=level, seed=seed)
    except LogitkitError as refusal:
        return [left_out("Fisher's exact test", refusal)]
    if "draws" not in result:
        return [Facts((("Fisher's exact test", p_equals(result["p"])),))]
    limits = f"{fixed(result['p_lower'], 4)} to {number(result['p_upper'])}"
    how = (
        f"The exact sum is beyond the budget, so p is estimated from "
        f"{plural(result['draws'], 'random table')} (seed {seed}). "
        f"Its {confidence(level)} interval is {limits}."
    )
    return [Facts((("Fisher's test, by Monte Carlo", p_equals(result["p"])),)), Note(how)]


def risk_comparison(turned: Contingency, level: float) -> Contents:
    """Of a 2x2 table whose first cell is the exposed events."""
    found = risks(turned, turned.col.levels[0], turned.row.levels[0], level=level)
    found.index = pd.Index(RISK_NAMES)
    has_zero, notes = not turned.observed.all(), ["Limits are Wald's."]
    if is_sparse(turned) or has_zero:
        exact = fisher(turned, level=level)[["odds_ratio", "lower", "upper"]]
        found.loc["Odds ratio, exact"] = exact.to_numpy()
        found = found.iloc[[3, 0, 1, 2]]
        notes = ["The exact odds ratio is conditional on the margins. The other limits are Wald's."]
    notes += ["Nothing is added to a zero cell, so some limits are undefined."] * has_zero
    columns = {"estimate": ("Estimate", ratio), **limit_columns(level, ratio)}
    body = document.table(found, columns, caption=f"Of {comparison(turned)}.")
    return [body, Note(" ".join(notes))]


def trend_test(table: Contingency, event: object) -> Contents:
    result = trend(table, event)
    outcome = f"z = {fixed(result['z'])}, {p_equals(result['p'])}"
    note = Note(f"A positive z is a rise in {result.name}.")
    return [Facts((("Cochran-Armitage", outcome),)), note]


def association(table: Contingency, level: float, *, in_full: bool) -> Contents:
    names = NOMINAL | (ORDINAL if suits.is_ordinal(table) else {})
    brief = ("phi",) if suits.is_fourfold(table) else BRIEF
    keys = [key for key in names if in_full or key in brief]
    found = measures(table, level=level).loc[keys]
    if not suits.is_fourfold(table):
        # Chance alone lifts these above 0, so their limits would suggest an association.
        found.loc[found.index.isin(["phi", "contingency", "cramers_v"]), "ase":] = np.nan
    unordered = [axis.name for axis in (table.row, table.col) if not axis.is_ordered]
    notes = [
        f"The levels of {' and '.join(unordered)} are in alphabetical order, so what depends on "
        "order is left out. To give an order, use numbers or a categorical column."
    ] * bool(unordered)
    notes += ["The sign is that of the table as shown."] * suits.is_fourfold(table)
    return [_estimates(found.rename(names), level), *map(Note, notes)]


def agreement(table: Contingency, level: float) -> Contents:
    found = {"Kappa": kappa(table, level=level)}
    for weights in suits.kappa_weights(table):
        found[f"Kappa, {weights} weights"] = kappa(table, weights, level=level)
    test = symmetry(table)
    facts = [(f"Symmetry ({test.name})", chi_square(test["statistic"], test["df"], test["p"]))]
    if "exact_p" in test:
        facts.append(("Symmetry, exact", p_equals(test["exact_p"])))
    note = Note("These apply if the rows and the columns rate the same things.")
    return [_estimates(pd.DataFrame(found).T, level), Facts(tuple(facts)), note]


def within_strata(table: Contingency, turned: Contingency | None, level: float) -> Contents:
    names = {"general": "General association"}
    if not suits.is_fourfold(table) and table.col.is_ordered:
        names["row_means"] = "Differing row mean scores"
        names |= {"correlation": "Correlation"} if table.row.is_ordered else {}
    found = cmh(table).loc[list(names)].rename(names)
    body = document.table(found, TEST_COLUMNS, caption="Cochran-Mantel-Haenszel.")
    return [body, *([] if turned is None else _common_ratio(turned, level))]


def _common_ratio(turned: Contingency, level: float) -> Contents:
    common = common_odds_ratio(turned, level=level)
    crude = risks(turned, turned.col.levels[0], turned.row.levels[0], level=level).iloc[0]
    found = pd.DataFrame({"Mantel-Haenszel": common[crude.index], "Crude (pooled)": crude}).T
    columns = {"estimate": ("Odds ratio", ratio), **limit_columns(level, ratio)}
    contents: Contents = [document.table(found, columns, caption=f"Of {comparison(turned)}.")]
    if (common["estimate"] - 1) * (crude["estimate"] - 1) < 0:
        reversal = "The crude and the adjusted odds ratio lie on opposite sides of 1."
        contents.append(Note(reversal, attention=True))
    if turned.strata is not None and len(turned.strata) <= MOST_STRATA:
        a, b, c, d = turned.layers.reshape(-1, 4).T
        stub = document.names_column(turned.strata.levels, turned.strata.name)
        sizes = Column("n", tuple(map(count, a + b + c + d)))
        ratios = Column("Odds ratio", tuple(map(ratio, quotient(a * d, b * c))))
        contents.append(Table((stub, sizes, ratios)))
    return contents + _homogeneity(turned, common, level)


def _homogeneity(table: Contingency, common: pd.Series, level: float) -> Contents:
    statistic, df, p = common[["breslow_day", "breslow_day_df", "breslow_day_p"]]
    if np.isnan(statistic):
        return []
    # With few in each stratum the statistic is not chi-square, however many strata there are.
    if table.n < 10 * len(table.layers):
        return [left_out("the Breslow-Day test", "It needs larger strata.")]
    differ = "The strata's odds ratios differ, so no one ratio describes them all."
    test = Text(f"Equal odds ratios (Breslow-Day): {chi_square(statistic, df, p)}")
    return [test, Note(differ, attention=True) if p < 1 - level else None]


def _estimates(found: pd.DataFrame, level: float) -> Table:
    columns = {"estimate": ("Estimate", share), "ase": ("SE", share)}
    return document.table(found, columns | limit_columns(level, share))
