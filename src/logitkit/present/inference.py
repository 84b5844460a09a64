"""Sections for the tests and effects that a summary leaves out, and for a comparison of models."""

import pandas as pd

from logitkit.base.words import join
from logitkit.estimate.model import Model
from logitkit.present.document import Document, Facts, Format, Note, Section, section, table
from logitkit.present.numbers import count, fixed, number, p_value, share
from logitkit.present.sections import (
    TEST_ADJECTIVES,
    TEST_COLUMNS,
    TRIO_NAMES,
    limit_columns,
    partners,
    where_it_holds,
)
from logitkit.stats import effects, hypotheses, specification
from logitkit.stats.standardized import standardized, why_no_latent_scale
from logitkit.stats.variables import variable

R2_NAMES = TRIO_NAMES | {
    "mcfadden_adj": "McFadden, adjusted",
    "cox_snell": "Cox-Snell",
    "nagelkerke": "Nagelkerke",
    "model": "Model variance",
    "correlation": "Squared correlation",
    "mckelvey_zavoina": "McKelvey-Zavoina",
    "aldrich_nelson": "Aldrich-Nelson",
    "veall_zimmermann": "Veall-Zimmermann",
    "estrella": "Estrella",
    "count": "Count",
    "count_adj": "Count, adjusted",
}


def best_test(fit: Model) -> specification.Test:
    """The likelihood ratio wherever it is valid: it keeps its size best, even under separation."""
    return "wald" if fit.why_no_likelihood_tests else "lr"


def type3_section(fit: Model, test: hypotheses.Test | None = None) -> Section:
    test = test or best_test(fit)
    notes = [f"{TEST_ADJECTIVES[test]} tests, each with all other terms in the model."]
    for term in fit.spec.terms:
        if others := partners(fit, term):
            notes.append(f"{term.name}: {where_it_holds(fit, others)}.")
    body = table(hypotheses.type3(fit, test), TEST_COLUMNS)
    return section("Tests of terms", body, *map(Note, notes))


def marginal_effect_section(fit: Model, *, level: float = 0.95) -> Section:
    found = effects.marginal_effects(fit, level=level)
    variables = [variable(fit, name) for name in fit.spec.formula.variables]
    notes = ["Changes in probability, averaged over the rows."]
    if slopes := [v.name for v in variables if v.levels is None]:
        notes.append(f"Slopes, for each unit: {join(slopes)}.")
    if differences := [v.name for v in variables if v.levels is not None]:
        notes.append(f"Differences from the reference level: {join(differences)}.")
    if found["estimate"].isna().any():
        notes.append("A dot: the variable acts through a jump, or the data do not determine it.")
    columns: dict[str, tuple[str, Format]] = {
        "estimate": ("Effect", number),
        "se": ("SE", number),
        "p": ("p", p_value),
        **limit_columns(level),
    }
    return section("Marginal effects", table(found, columns), Note(" ".join(notes)))


def standardized_section(fit: Model) -> Section:
    found = pd.DataFrame({"sas": standardized(fit)})
    if not why_no_latent_scale(fit):
        found = found.assign(latent=standardized(fit, "latent"), menard=standardized(fit, "menard"))
    headers = {"sas": "As in SAS", "latent": "Latent", "menard": "Menard"}
    return section(
        "Standardised coefficients", table(found, {k: (headers[k], number) for k in found})
    )


def r2_section(r2: pd.Series) -> Section:
    return section(
        "All R² measures", table(r2.rename(R2_NAMES).to_frame("r2"), {"r2": ("R²", share)})
    )


def comparison(found: pd.DataFrame, formulas: list[str], *notes: str) -> Document:
    """`lk.compare`'s table. Its rows are numbered, since formulas are long."""
    found = found.set_axis(range(1, len(found) + 1))
    fit_columns: dict[str, tuple[str, Format]] = {
        "k": ("k", count),
        "loglik": ("Log-likelihood", fixed),
        "aic": ("AIC", fixed),
        "bic": ("BIC", fixed),
        **{name: (header, share) for name, header in TRIO_NAMES.items()},
        "mcfadden_adj": ("McFadden adj.", share),
    }
    models = Facts(tuple((str(i), text) for i, text in enumerate(formulas, 1)))
    nested = found.dropna(subset="lr").rename(columns={"lr": "statistic"})
    tests = table(nested.rename(lambda i: f"{i} against {i - 1}"), TEST_COLUMNS)
    unnested = Note(
        "Models that are not nested have no test: compare their AIC or BIC. With clusters, no "
        "likelihood-ratio test is valid: use Wald's on the larger model."
    )
    parts = (
        section("", models, *map(Note, notes)),
        section(
            "Fit", table(found, fit_columns, stub="Model"), Note("Lower AIC and BIC are better.")
        ),
        section(
            "Likelihood-ratio tests",
            tests if len(nested) else None,
            unnested if len(nested) < len(found) - 1 else None,
        ),
    )
    return Document("Comparison of models", parts)
