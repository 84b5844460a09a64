"""The odds ratios, summary, export and report of an exact analysis."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from logitkit import __version__
from logitkit.base.files import PathLike
from logitkit.base.options import check_choice
from logitkit.base.words import label, plural, quotes
from logitkit.estimate.conditional import ConditionalModel
from logitkit.permutation.model import ExactModel, coefficients, tests
from logitkit.present import sections
from logitkit.present.binary import summary as binary
from logitkit.present.cautions import aliasing_caution, many_dropped
from logitkit.present.conditional import summary as conditional
from logitkit.present.document import Document, Figure, Format, Note, Section, Text, section, table
from logitkit.present.export import plain
from logitkit.present.numbers import confidence, fixed, number, p_value, ratio
from logitkit.present.report.extras import Extra, extra_sections
from logitkit.present.report.parts import part, write_report
from logitkit.stats import r2 as binary_r2
from logitkit.stats import within_sets
from logitkit.stats.coefficients import aliased
from logitkit.stats.odds_ratios import exponentiated, unit_multipliers

if TYPE_CHECKING:
    import matplotlib.figure

TITLE = "Exact logistic regression"
# With so few possible outcomes, a test has little chance to reject and limits are very wide.
FEW_OUTCOMES = 3


def odds_ratios(
    fit: ExactModel, *, units: Mapping[str, float] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """exp of `coefficients()`. `units={"age": 10}` gives the factor for 10 more years."""
    slopes = coefficients(fit, level=level)
    sizes = unit_multipliers(fit.model, {} if units is None else units)[list(fit.nulls)]
    lower, upper = np.sort(slopes[["lower", "upper"]].to_numpy().T * sizes, axis=0)
    scaled = {"estimate": slopes["estimate"].to_numpy() * sizes, "lower": lower, "upper": upper}
    ratios = pd.DataFrame(exponentiated(scaled | {"p": slopes["p"].to_numpy()}), slopes.index)
    return ratios.assign(median_unbiased=slopes["median_unbiased"])


def r2(fit: ExactModel) -> pd.Series:
    """Those of the same formula fitted by maximum likelihood; with strata, within sets."""
    model = fit.model
    return within_sets.r2(model) if isinstance(model, ConditionalModel) else binary_r2.r2(model)


def summary(
    fit: ExactModel, *, units: Mapping[str, float] | None = None, level: float = 0.95
) -> Document:
    """What is modelled, anything amiss, the exact tests, estimates and limits, and the R² trio."""
    ratios = odds_ratios(fit, units=units, level=level)
    parts = (
        _overview(fit),
        _test_section(fit),
        _coefficient_section(coefficients(fit, level=level), level),
        _odds_ratio_section(fit, ratios, level, units or {}),
        _power_section(fit),
    )
    return sections.about(fit.model, TITLE, parts)


def to_dict(fit: ExactModel, *, level: float = 0.95) -> dict[str, Any]:
    """The summary's numbers, ready for JSON. `loglik` and `r2` are by maximum likelihood."""
    model = fit.model
    fields = {
        "model": "exact",
        "formula": model.spec.formula.text,
        "event": fit.event,
        "n": fit.n,
        "n_events": fit.n_events,
        "n_dropped": fit.n_dropped,
        "missing": model.counts.gaps,
        **(conditional.set_fields(model) if isinstance(model, ConditionalModel) else {}),
        "loglik": model.solution.loglik,
        "r2": r2(fit),
        "level": level,
        "tests": tests(fit),
        "coefficients": coefficients(fit, level=level),
        "odds_ratios": odds_ratios(fit, level=level),
        "aliased": aliased(model),
        "notes": model.counts.notes,
    }
    return plain(fields)


def plot(
    fit: ExactModel,
    kind: Literal["forest"] = "forest",
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> "matplotlib.figure.Figure":
    """A forest plot of the odds ratios, with their exact limits."""
    from logitkit.present.plots.forest import draw_forest

    check_choice("kind", kind, Literal["forest"])
    shown, remarks = _readable(fit, odds_ratios(fit, units=units, level=level), units or {})
    return draw_forest(shown, level=level, note=" ".join(["Exact limits.", *remarks]))


def report(
    fit: ExactModel,
    path: PathLike,
    *,
    include: Extra | Iterable[Extra] = (),
    title: str | None = None,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> Path:
    """Write the summary, a forest plot and the methods as .html, .docx, .md or .tex."""

    def parts() -> list[Section]:
        forest = Figure(
            lambda: plot(fit, units=units, level=level), "Odds ratios with exact limits."
        )
        shown = [
            part(s.title, s, forest) if s.title == "Odds ratios" else s
            for s in summary(fit, units=units, level=level).sections
        ]
        return [*shown, *extra_sections(include), section("Methods", Text(_methods(fit, level)))]

    model = fit.model
    return write_report(
        path,
        TITLE if title is None else str(title),
        parts,
        subtitle=model.spec.formula.text,
        inputs=model.inputs,
    )


def _overview(fit: ExactModel) -> Section:
    model = fit.model
    if isinstance(model, ConditionalModel):
        facts, amiss = conditional.facts(model), conditional.not_estimated(model)
    else:
        facts, amiss = binary.facts(model), [aliasing_caution(model)]
    amiss += [_degenerate(fit), many_dropped(model)]
    return sections.overview(model, *facts, amiss=[text for text in amiss if text])


def _degenerate(fit: ExactModel) -> str | None:
    nulls = fit.nulls.items()
    names = [fit.model.names[j] for j, null in nulls if null is not None and len(null.gaps) == 1]
    if not names:
        return None
    return (
        f"Nothing can be learnt of {quotes(names)}: given the other terms, only the observed "
        "outcome is possible. Conditioning on a finely measured predictor often does this. Round "
        'or group it, or use method="firth" in lk.logistic.'
    )


def _test_section(fit: ExactModel) -> Section:
    columns: dict[str, tuple[str, Format]] = {
        "score": ("Score", fixed),
        "score_p": ("p", p_value),
        "score_mid_p": ("mid-p", p_value),
        "probability": ("Probability", number),
        "probability_p": ("p", p_value),
        "probability_mid_p": ("mid-p", p_value),
    }
    notes = [
        Note(
            f"{t.name}: only {len(t.null.gaps)} outcomes are possible, so its p-values are coarse."
        )
        for t in fit.tested
        if 1 < len(t.null.gaps) <= FEW_OUTCOMES
    ]
    return section("Exact tests of each term, given the others", table(tests(fit), columns), *notes)


def _coefficient_section(slopes: pd.DataFrame, level: float) -> Section:
    columns: dict[str, tuple[str, Format]] = {
        "estimate": ("Estimate", number),
        **sections.limit_columns(level),
        "p": ("p", p_value),
    }
    note = Note(
        "* Median unbiased: the outcome is the most extreme one possible, so the conditional "
        "likelihood has no maximum and one limit is infinite."
    )
    has_note = slopes["median_unbiased"].any()
    return section("Coefficients", table(_starred(slopes), columns), note if has_note else None)


def _odds_ratio_section(
    fit: ExactModel, ratios: pd.DataFrame, level: float, units: Mapping[str, float]
) -> Section:
    shown, remarks = _readable(fit, ratios, units)
    columns = {
        "odds_ratio": ("Odds ratio", ratio),
        **sections.limit_columns(level, ratio),
        "p": ("p", p_value),
    }
    body = table(shown, columns) if len(shown) else None
    return section("Odds ratios", body, *map(Note, remarks))


def _readable(
    fit: ExactModel, ratios: pd.DataFrame, units: Mapping[str, float]
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that are odds ratios, and what must be said of them."""
    model, examined = fit.model, list(fit.nulls)
    shown, remarks = np.zeros(len(model.names), dtype=bool), []
    for term in model.spec.terms:
        if set(term.columns).intersection(examined):
            shown[model.slopes(term)], remark = sections.reading(model, term)
            remarks.append(remark.replace(": use contrast()", ""))
    remarks += [f"{name}: for a change of {label(size)}." for name, size in units.items()]
    ratios = ratios[shown[examined]]
    remarks += ["* Median unbiased."] * bool(ratios["median_unbiased"].any())
    return _starred(ratios), [remark for remark in dict.fromkeys(remarks) if remark]


def _starred(rows: pd.DataFrame) -> pd.DataFrame:
    marks = rows["median_unbiased"].items()
    return rows.set_axis([f"{name} *" if is_marked else name for name, is_marked in marks])


def _power_section(fit: ExactModel) -> Section:
    model = fit.model
    if isinstance(model, ConditionalModel):
        power = conditional.power_section(model)
    else:
        power = binary.power_section(model)
    limit = ", at its limit, since the data are separated" * (model.solution.limit is not None)
    note = Note(f"These describe the maximum likelihood fit of the same formula{limit}.")
    return section(power.title, *power.contents, note)


def _methods(fit: ExactModel, level: float) -> str:
    model = fit.model
    given = "the number of events"
    if isinstance(model, ConditionalModel):
        given += f" in each of {plural(model.n_sets, 'set')}"
    return (
        f"Exact logistic regression (Mehta and Patel 1995) was fitted to {fit.n:,} observations "
        f"with {plural(fit.n_events, 'event')}. Each term was judged by the permutation "
        f"distribution of its sufficient statistics, given {given} and the sufficient statistics "
        "of any other terms. Estimates maximise the conditional likelihood, or are median unbiased "
        f"where it has no maximum. The {confidence(level)} limits invert two one-sided exact "
        "tests, and a coefficient's p-value is twice the smaller tail. "
        f"The analysis used logitkit {__version__}."
    )
