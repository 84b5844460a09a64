"""The summary and export of a conditional fit."""

from collections.abc import Mapping
from typing import Any

from logitkit.base.options import Interval
from logitkit.base.words import join, label, plural, quotes
from logitkit.design.matched import Sets
from logitkit.estimate.conditional import ConditionalModel
from logitkit.present import cautions as shared
from logitkit.present import sections
from logitkit.present.document import Document, Section
from logitkit.present.export import plain, shared_fields
from logitkit.present.numbers import percent
from logitkit.present.pairs import pair_section
from logitkit.stats.coefficients import aliased, coefficients
from logitkit.stats.odds_ratios import odds_ratios
from logitkit.stats.within_sets import association, r2

TITLE = "Conditional logistic regression"
TRIO_MEANINGS = (
    "share of the entropy within sets explained",
    "share of the variance within sets explained",
    "mean fitted probability of a set's cases minus its controls'",
)
MOST_SHAPES = 4


def summary(
    fit: ConditionalModel,
    ci: Interval | None = None,
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> Document:
    """The sets used, anything amiss, the estimates, the R² trio and the global tests."""
    parts = (
        sections.overview(fit, *facts(fit), amiss=cautions(fit)),
        sections.coefficient_section(coefficients(fit, ci, level=level), level, ci),
        sections.odds_ratio_section(
            fit, odds_ratios(fit, ci, units=units, level=level), level, units
        ),
        power_section(fit),
        sections.global_test_section(fit),
    )
    return sections.about(fit, TITLE, parts)


def to_dict(
    fit: ConditionalModel,
    ci: Interval | None = None,
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> dict[str, Any]:
    """The summary's numbers, ready for JSON: ±inf is "inf" or "-inf", and nan is None."""
    own = {"model": "conditional", "event": fit.event, "n_events": fit.n_events, "r2": r2(fit)}
    return plain(own | set_fields(fit) | shared_fields(fit, level, ci, units))


def set_fields(fit: ConditionalModel) -> dict[str, Any]:
    return {
        name: getattr(fit, name) for name in ("strata", "n_sets", "n_uninformative", "constant")
    }


def facts(fit: ConditionalModel) -> list[tuple[str, str]]:
    response, sets = fit.spec.response, fit.sets
    what = f"an event ({response.name} out of {fit.spec.roles.trials})"
    if response.levels:
        what = f"{response.name} being {label(response.levels[1])}, not {label(response.levels[0])}"
    lacking = {
        "case": sum(s.n for s in sets if not s.cases),
        "control": sum(s.n for s in sets if not s.controls),
    }
    idle = [f"{number:,} with no {kind}" for kind, number in lacking.items() if number]
    idle_rows = sum(s.n_rows for s in sets if not s.is_informative)
    found = {
        "Modelled": f"the odds of {what}, within each {fit.strata}",
        "Used": f"{plural(fit.n, 'row')}, {plural(fit.n_events, 'case')}, "
        + plural(fit.n_sets, "set"),
        "Cases:controls": _shapes(fit),
        "Uninformative": join(idle)
        and f"{plural(fit.n_uninformative, 'set')} ({plural(idle_rows, 'row')}): {join(idle)}",
    }
    return list(found.items())


def _shapes(fit: ConditionalModel) -> str:
    common = sorted(_informative(fit), key=lambda sets: -sets.n)
    listed = [f"{s.cases:,}:{s.controls:,} in {plural(s.n, 'set')}" for s in common[:MOST_SHAPES]]
    rest = sum(sets.n for sets in common[MOST_SHAPES:])
    return ", ".join(listed + [f"others in {rest:,}"] * bool(rest))


def _informative(fit: ConditionalModel) -> list[Sets]:
    return [sets for sets in fit.sets if sets.is_informative]


def power_section(fit: ConditionalModel) -> Section:
    used = _informative(fit)
    cases = sum(sets.n * sets.cases for sets in used) / sum(sets.n_rows for sets in used)
    rate = "Base rate", f"{percent(cases)} of informative rows, set by matching"
    return sections.power_section(fit, r2(fit), rate, meanings=TRIO_MEANINGS)


def association_section(fit: ConditionalModel) -> Section:
    note = "c is the chance that, of a case and a control of one set, the case is predicted higher."
    return pair_section(association(fit), note)


def cautions(fit: ConditionalModel) -> list[str]:
    own = shared.separation_caution(fit), *not_estimated(fit), _few_sets(fit)
    found = shared.numbers_as_text(fit), *own, shared.many_dropped(fit)
    return [sentence for sentence in found if sentence]


def not_estimated(fit: ConditionalModel) -> list[str | None]:
    others = [name for name in aliased(fit) if name not in fit.constant]
    constant = (
        f"Not estimated: {quotes(fit.constant)}, constant within every informative set. Matching "
        "already adjusts for this; only its interactions with other terms can be estimated."
    )
    dependent = (
        f"Not estimated: {quotes(others)}, which within sets is a linear combination of earlier "
        "columns. Drop or reorder terms to choose."
    )
    return [constant if fit.constant else None, dependent if others else None]


def _few_sets(fit: ConditionalModel) -> str | None:
    fewest = sum(sets.n * min(sets.cases, sets.controls) for sets in fit.sets)
    if fit.solution.limit is not None or fewest >= shared.FEWEST_EVENTS_A_SLOPE * fit.k:
        return None
    return (
        f"Only {plural(fewest, 'case')} can be paired with a control of the same set, for "
        f"{plural(fit.k, 'slope')}, so estimates may be too large and Wald limits unreliable. Use "
        'fewer terms, profile limits (ci="profile"), or lk.exact.'
    )
