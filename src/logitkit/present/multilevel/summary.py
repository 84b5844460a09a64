"""The summary of an ordinal or a nominal fit, as a document and as plain data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from logitkit.base.options import Interval
from logitkit.base.words import join, label, plural, quote, quotes
from logitkit.estimate.multilevel import MultilevelModel, NominalModel, OrdinalModel
from logitkit.estimate.partial import count_crossed
from logitkit.present import sections
from logitkit.present.cautions import FEWEST_EVENTS_A_SLOPE, cautions
from logitkit.present.document import Document, Note, Section, Table, names_column, section, table
from logitkit.present.export import plain, shared_fields
from logitkit.present.numbers import number, percent
from logitkit.present.prose.methods import MODELS
from logitkit.stats.coefficients import coefficients
from logitkit.stats.odds_ratios import odds_ratios
from logitkit.stats.proportional_odds import routine_test
from logitkit.stats.r2 import level_shares, r2

# With more levels than this, output leaves out what has a line for each.
MOST_LEVELS_SHOWN = 14
TRIO_MEANINGS = (
    sections.TRIO_MEANINGS[0],
    "share of the variance of the levels' indicators explained",
    "a level's mean probability in its own rows minus that in the rest",
)
TEST_NAMES = sections.TEST_NAMES | {"brant": "Brant"}


def summary(
    fit: MultilevelModel,
    ci: Interval | None = None,
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> Document:
    """What is modelled, anything amiss, the estimates, the R² trio and the global tests.

    An ordinal fit adds a test of proportional odds.
    """
    parts = [
        sections.overview(fit, *facts(fit), amiss=amiss(fit)),
        coefficient_section(fit, ci, level),
        odds_ratio_section(fit, ci, units, level),
        power_section(fit),
        sections.global_test_section(fit),
        assumption_section(fit) if isinstance(fit, OrdinalModel) else section(""),
    ]
    return sections.about(fit, title(fit), parts)


def to_dict(
    fit: MultilevelModel,
    ci: Interval | None = None,
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> dict[str, Any]:
    """The summary's numbers, ready for JSON: ±inf is "inf" or "-inf", and nan is None.

    A nominal fit's coefficients are keyed "level: name".
    """
    own: dict[str, Any] = {"model": "ordinal", "event": None, "levels": fit.levels}
    own |= {"counts": dict(zip(fit.levels, fit.counts.outcomes, strict=True)), "r2": r2(fit)}
    if isinstance(fit, NominalModel):
        own |= {"model": "nominal", "base": fit.base}
    elif isinstance(fit, OrdinalModel):
        own |= {"nonproportional": fit.nonproportional, "proportional_odds": routine_test(fit)}
    return dict(plain(own | shared_fields(fit, level, ci, units)))


def title(fit: MultilevelModel) -> str:
    if isinstance(fit, NominalModel):
        return "Nominal logistic regression"
    return f"Ordinal {MODELS[fit.options.link]} regression"


def assumption(fit: MultilevelModel) -> str:
    return "proportional odds" if fit.options.link == "logit" else "equal slopes"


def facts(fit: MultilevelModel) -> list[tuple[str, str]]:
    name, levels = fit.spec.response.name, [label(level) for level in fit.levels]
    found = []
    if isinstance(fit, NominalModel):
        found.append(("Modelled", f"the odds of each level of {name} against {label(fit.base)}"))
    elif isinstance(fit, OrdinalModel):
        order = levels if len(levels) <= MOST_LEVELS_SHOWN else [*levels[:2], "...", levels[-1]]
        found.append(("Modelled", f"the level of {name}; a positive slope means higher levels"))
        found.append(("Order", " < ".join(order)))
        if fit.nonproportional:
            found.append(("Nonproportional", join(fit.nonproportional)))
    found.append(("Used", f"{plural(fit.n, 'row')}, {plural(len(levels), 'level')}"))
    return found


def amiss(fit: MultilevelModel) -> list[str]:
    found = cautions(fit)
    if isinstance(fit, OrdinalModel) and (crossed := count_crossed(fit)):
        found.append(
            f"In {plural(crossed, 'row')}, the slopes of {quotes(fit.nonproportional)} put "
            "thresholds out of order, which would make a probability negative; predict() gives "
            "nan there. Free fewer terms, merge levels, or use lk.nominal."
        )
    fewest, slopes = min(fit.counts.outcomes), fit.basis.rank - fit.spec.formula.intercept
    is_checked = isinstance(fit, NominalModel) and len(fit.levels) > 2 and not fit.solution.limit
    if is_checked and fewest < FEWEST_EVENTS_A_SLOPE * slopes:
        rarest = fit.levels[fit.counts.outcomes.index(fewest)]
        found.append(
            f"The level {quote(rarest)} has only {plural(fewest, 'row')} for "
            f"{plural(slopes, 'slope')} a level, so estimates that involve it may be too large and "
            "their Wald limits unreliable. Merge levels or use fewer terms."
        )
    return found


def coefficient_section(fit: MultilevelModel, ci: Interval | None, level: float) -> Section:
    estimates = coefficients(fit, ci, level=level)
    if isinstance(fit, NominalModel):
        return _by_equation(fit, sections.coefficient_section(estimates, level, ci))
    count = len(fit.levels) - 1
    slopes = sections.coefficient_section(estimates.iloc[count:], level, ci).contents
    link = fit.options.link
    note = f"{link} P({fit.spec.response.name} is below a threshold) = threshold - x'b."
    cuts = None
    if count < MOST_LEVELS_SHOWN:
        # That a threshold is 0 is no hypothesis of interest, so it gets no test.
        columns = {"estimate": ("Estimate", number), "se": ("SE", number)}
        cuts = table(
            estimates.iloc[:count], columns | sections.limit_columns(level), stub="Threshold"
        )
    else:
        note += f" For the {count:,} thresholds, see coefficients()."
    return section("Coefficients", *slopes * (len(estimates) > count), cuts, Note(note))


def odds_ratio_section(
    fit: MultilevelModel, ci: Interval | None, units: Mapping[str, float] | None, level: float
) -> Section:
    if fit.options.link != "logit":
        return section("")
    ratios = odds_ratios(fit, ci, units=units, level=level)
    whole = sections.odds_ratio_section(fit, ratios, level, units)
    if isinstance(fit, NominalModel):
        return _by_equation(fit, whole)
    note = "Each is for the odds of a higher rather than a lower level, at any threshold"
    note += " or at the one named." if fit.k > fit.basis.rank + len(fit.levels) - 2 else "."
    return replace(whole, contents=(*whole.contents, Note(note))) if whole.contents else whole


def power_section(fit: MultilevelModel) -> Section:
    rates = base_rates(level_shares(fit))
    return sections.power_section(fit, r2(fit), rates, meanings=TRIO_MEANINGS)


def base_rates(shares: pd.Series) -> tuple[str, str]:
    if len(shares) > MOST_LEVELS_SHOWN:
        return "Base rates", f"{percent(shares.min())} to {percent(shares.max())}"
    return "Base rates", ", ".join(f"{label(k)} {percent(v)}" for k, v in shares.items())


def assumption_section(fit: OrdinalModel) -> Section:
    tests = routine_test(fit)
    if tests.empty:
        return section("")
    note = (
        "A small p is evidence that a slope differs between thresholds. To see which, use "
        "proportional_odds_test(by_term=True)."
    )
    body = table(tests.rename(TEST_NAMES), sections.TEST_COLUMNS)
    return section(f"Test of {assumption(fit)}", body, Note(note))


def split_by_level(whole: Table, captions: Mapping[str, str]) -> list[Table]:
    """A table whose rows are named "level: name", with as many for each level, as one a level."""
    names, *body = whole.columns
    size, tables = len(names.cells) // len(captions), []
    for j, (level, caption) in enumerate(captions.items()):
        rows = slice(j * size, (j + 1) * size)
        stub = names_column(name.removeprefix(f"{level}: ") for name in names.cells[rows])
        tables.append(Table((stub, *(replace(c, cells=c.cells[rows]) for c in body)), caption))
    return tables


def _by_equation(fit: NominalModel, whole: Section) -> Section:
    others = (label(level) for level in fit.levels if level != fit.base)
    captions = {level: f"{level} against {label(fit.base)}" for level in others}
    parts = (split_by_level(c, captions) if isinstance(c, Table) else [c] for c in whole.contents)
    return section(whole.title, *(content for part in parts for content in part))
