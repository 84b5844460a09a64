"""The summary of a binary fit."""

from collections.abc import Mapping
from typing import Any

from logitkit.base.options import Interval
from logitkit.base.words import label, plural
from logitkit.estimate.model import BinaryModel
from logitkit.present import sections
from logitkit.present.document import Document, Section
from logitkit.present.export import plain, shared_fields
from logitkit.present.numbers import percent
from logitkit.present.prose.methods import MODELS
from logitkit.stats.coefficients import coefficients
from logitkit.stats.odds_ratios import odds_ratios
from logitkit.stats.r2 import base_rate, r2

METHODS = {
    "firth": "Firth's penalised likelihood",
    "flic": "Firth's penalised likelihood, with the intercept refitted (FLIC)",
}


def summary(
    fit: BinaryModel,
    ci: Interval | None = None,
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> Document:
    """What is modelled, anything amiss, the estimates, the R² trio and the global tests."""
    ci = ci or fit.default_interval
    parts = [
        sections.overview(fit, *facts(fit)),
        sections.coefficient_section(coefficients(fit, ci, level=level), level, ci),
    ]
    if fit.options.link == "logit":
        ratios = odds_ratios(fit, ci, units=units, level=level)
        parts.append(sections.odds_ratio_section(fit, ratios, level, units))
    parts += [power_section(fit), sections.global_test_section(fit)]
    return sections.about(fit, title(fit), parts)


def to_dict(
    fit: BinaryModel,
    ci: Interval | None = None,
    *,
    units: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> dict[str, Any]:
    """The summary's numbers, ready for JSON: ±inf is "inf" or "-inf", and nan is None."""
    own = {"event": fit.event, "n_events": fit.n_events, "r2": r2(fit)}
    return plain(
        {"model": "binary", "formula": fit.spec.formula.text}
        | own
        | shared_fields(fit, level, ci, units)
    )


def title(fit: BinaryModel) -> str:
    return f"{MODELS[fit.options.link].capitalize()} regression"


def power_section(fit: BinaryModel) -> Section:
    return sections.power_section(fit, r2(fit), ("Base rate", percent(base_rate(fit))))


def facts(fit: BinaryModel) -> list[tuple[str, str]]:
    response, trials = fit.spec.response, fit.spec.roles.trials
    what = f"of an event: {response.name} out of {trials}"
    if response.levels:
        other, event = map(label, response.levels)
        what = f"that {response.name} is {event}, not {other}"
    unit = "row" if trials is None else "trial"
    return [
        ("Modelled", f"the probability {what}"),
        ("Used", f"{plural(fit.n, unit)}, {plural(fit.n_events, 'event')}"),
        ("Method", METHODS.get(fit.options.method, "")),
    ]
