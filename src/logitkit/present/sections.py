"""The sections that the summaries of all families are made of."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from logitkit.base.words import join, label, plural
from logitkit.design.layout import Part, Predictor, Term
from logitkit.estimate.model import Model
from logitkit.present.cautions import cautions
from logitkit.present.document import (
    Column,
    Document,
    Facts,
    Format,
    Note,
    Section,
    Table,
    known,
    names_column,
    section,
    table,
)
from logitkit.present.numbers import confidence, count, fixed, number, p_value, ratios, share
from logitkit.stats.hypotheses import global_tests
from logitkit.stats.likelihood import aic, bic, loglik
from logitkit.stats.odds_ratios import ratio_functions, ratio_positions
from logitkit.stats.r2 import TRIO

TEST_COLUMNS = {"statistic": ("Chi-square", fixed), "df": ("df", count), "p": ("p", p_value)}
TEST_NAMES = {"lr": "Likelihood ratio", "score": "Score", "wald": "Wald"}
TEST_ADJECTIVES = TEST_NAMES | {"lr": "Likelihood-ratio"}
TRIO_NAMES = {"mcfadden": "McFadden", "ols": "OLS", "tjur": "Tjur"}
TRIO_MEANINGS = (
    "share of the outcome's entropy explained",
    "share of the outcome's variance explained",
    "mean fitted probability of events minus that of non-events",
)


def about(fit: Model, title: str, parts: Iterable[Section]) -> Document:
    """Headed by the formula, and without the sections that are empty."""
    filled = tuple(part for part in parts if part.contents)
    return Document(f"{title}: {fit.spec.formula.text}", filled, inputs=fit.inputs)


def overview(fit: Model, *lead: tuple[str, str], amiss: Sequence[str] | None = None) -> Section:
    """The family's own facts, then the rows used, the options, and anything amiss."""
    roles, counts = fit.spec.roles, fit.counts
    gaps = join(f"{name} in {number:,}" for name, number in counts.gaps.items())
    factors = [p for p in fit.spec.predictors.values() if p.levels and _is_reduced(fit, p)]
    bases = ", ".join(_at_reference(p) for p in factors)
    facts = {
        "Left out": gaps and f"{plural(counts.n_dropped, 'row')} with missing values: {gaps}",
        "Reference" if fit.spec.coding == "reference" else "Coded -1": bases,
        "Frequencies": roles.freq,
        "Weights": roles.weights,
        "Offset": roles.offset,
        "Standard errors": fit.covariance_method,
    }
    return section(
        "",
        known(dict(lead) | facts),
        *(Note(note) for note in counts.notes),
        *(Note(caution, attention=True) for caution in (cautions(fit) if amiss is None else amiss)),
    )


def limit_columns(level: float, form: Format = number) -> dict[str, tuple[str, Format]]:
    return {"lower": (f"{confidence(level)} lower", form), "upper": ("upper", form)}


def coefficient_section(estimates: pd.DataFrame, level: float, ci: str | None = "wald") -> Section:
    columns: dict[str, tuple[str, Format]] = {
        "estimate": ("Estimate", number),
        "se": ("SE", number),
        **({"chisq": ("Chi-square", fixed)} if ci == "profile" else {"z": ("z", fixed)}),
        "p": ("p", p_value),
        **limit_columns(level),
    }
    note = Note("Tests are likelihood-ratio tests, and limits are profile-likelihood limits.")
    return section("Coefficients", table(estimates, columns), note if ci == "profile" else None)


def odds_ratio_section(
    fit: Model, found: pd.DataFrame, level: float, units: Mapping[str, float] | None = None
) -> Section:
    """Only the rows that are odds ratios, and where each of them holds."""
    shown = np.zeros(len(fit.names), dtype=bool)
    notes = []
    for term in fit.spec.terms:
        is_ratio, remark = reading(fit, term)
        shown[fit.slopes(term)] = is_ratio
        notes.append(remark)
    notes.append(undetermined(fit))
    notes += [f"{name}: for a change of {label(size)}." for name, size in (units or {}).items()]
    body = odds_ratio_table(found[shown[ratio_positions(fit)]], level) if shown.any() else None
    return section("Odds ratios", body, *(Note(note) for note in dict.fromkeys(notes) if note))


def odds_ratio_table(found: pd.DataFrame, level: float) -> Table:
    columns = {"odds_ratio": ("Odds ratio", str), **limit_columns(level, str)}
    cells = [ratios(*row) for row in found[list(columns)].to_numpy().tolist()]
    written = pd.DataFrame(cells, found.index, list(columns)).assign(p=found["p"].to_numpy())
    return table(written, {**columns, "p": ("p", p_value)})


def undetermined(fit: Model) -> str:
    """On the coefficients that have a value only because another column was left out."""
    if not fit.is_aliased.any():
        return ""
    rows = ratio_positions(fit)
    lost = rows[~fit.is_estimable(ratio_functions(fit)) & ~fit.is_aliased[rows]]
    names = join(names_column(fit.names[lost]).cells)
    return names and (
        f"The data do not determine an odds ratio for {names}, whose effect cannot be told from "
        "that of a column that was left out."
    )


def reading(fit: Model, term: Term) -> tuple[bool, str]:
    """Whether exp(b) of the term's columns is worth showing, and what must be said of it."""
    for predictor in term.predictors:
        if curved := _curved_variable(fit, predictor):
            return (
                False,
                f"{curved} acts through a curve, so it has no one odds ratio: use contrast().",
            )
    if any(all(p.predictor.levels and not p.reduced for p in piece.parts) for piece in term.pieces):
        return False, f"{term.name}: without a reference level, its coefficients are log odds."
    if others := partners(fit, term):
        return True, f"{term.name}: {where_it_holds(fit, others)}."
    if any(len(piece.parts) > 1 and _is_difference(piece.parts) for piece in term.pieces):
        return True, f"{term.name}: a ratio of odds ratios."
    return True, ""


def partners(fit: Model, term: Term) -> list[Predictor]:
    """What the term is multiplied by in wider terms."""
    wider = [t for t in fit.spec.terms if set(term.predictors) < set(t.predictors)]
    return list(dict.fromkeys(p for t in wider for p in t.predictors if p not in term.predictors))


def where_it_holds(fit: Model, others: list[Predictor]) -> str:
    averaged = [p.name for p in others if p.levels and fit.spec.coding == "effect"]
    fixed_at = [_at_reference(p) for p in others if p.name not in averaged]
    phrases = [f"only where {join(fixed_at)}"] * bool(fixed_at)
    return ", ".join(phrases + [f"averaged over the levels of {join(averaged)}"] * bool(averaged))


def power_section(
    fit: Model, r2: pd.Series, *facts: tuple[str, str], meanings: tuple[str, ...] = TRIO_MEANINGS
) -> Section:
    trio = trio_table(r2, meanings)
    criteria: tuple[tuple[str, str], ...] = (
        ("Log-likelihood", fixed(loglik(fit))),
        ("AIC", fixed(aic(fit))),
        ("BIC", fixed(bic(fit))),
    )
    if fit.options.method != "ml":
        # The penalty depends on the terms and their units, so these rank no models.
        criteria = (("Penalised log-likelihood", fixed(loglik(fit))),)
    facts += () if fit.is_weighted else criteria
    return section("Predictive power", trio, Facts(facts) if facts else None)


def trio_table(r2: pd.Series, meanings: tuple[str, ...] = TRIO_MEANINGS) -> Table:
    return Table(
        (
            Column("", tuple(TRIO_NAMES.values()), is_text=True),
            Column("R²", tuple(share(r2[name]) for name in TRIO)),
            Column("", meanings, is_text=True),
        )
    )


def global_test_section(fit: Model) -> Section:
    tests = global_tests(fit)
    valid = tests.dropna().rename(TEST_NAMES)
    reasons = [fit.why_no_likelihood_tests] if fit.spec.terms else []
    if tests.loc["wald", "df"] and np.isnan(tests.loc["wald", "statistic"]):
        cause = "under separation" if fit.solution.limit else "with so few clusters or rows"
        reasons.append(f"The Wald test is undefined {cause}.")
    body = table(valid, TEST_COLUMNS) if len(valid) else None
    return section("Tests that all slopes are 0", body, *(Note(text) for text in reasons if text))


def _at_reference(predictor: Predictor) -> str:
    levels = predictor.levels
    return f"{predictor.name} = {label(levels[predictor.reference]) if levels else 0}"


def _is_reduced(fit: Model, predictor: Predictor) -> bool:
    pieces = (piece for term in fit.spec.terms for piece in term.pieces)
    return any(part.reduced and part.predictor is predictor for p in pieces for part in p.parts)


def _is_difference(parts: tuple[Part, ...]) -> bool:
    return sum(part.reduced or part.predictor.levels is None for part in parts) > 1


def _curved_variable(fit: Model, predictor: Predictor) -> str:
    """A variable that this predictor cannot change alone, as with age and I(age**2)."""
    columns = predictor.expression.columns
    if predictor.expression.is_basis:
        return join(columns)
    sharing = [p for p in fit.spec.predictors.values() if {*p.expression.columns} & {*columns}]
    if len(sharing) < 2 or _is_left_out(fit, predictor):
        return ""
    others = (p for p in sharing if p is not predictor and not _is_left_out(fit, p))
    return next((c for p in others for c in p.expression.columns if c in columns), "")


def _is_left_out(fit: Model, predictor: Predictor) -> bool:
    return not len(fit.slopes(*(term for term in fit.spec.terms if predictor in term.predictors)))
