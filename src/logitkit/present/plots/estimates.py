"""The forest and profile plots of any fitted model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.options import Interval
from logitkit.base.progress import tracked
from logitkit.base.words import join, label, quote, suggestion
from logitkit.design.layout import Term
from logitkit.estimate.model import Model
from logitkit.present.limits import needs_profile, shown_limits
from logitkit.present.plots.forest import draw_forest, require_rows
from logitkit.present.plots.profile import Profile, draw_profiles
from logitkit.present.sections import reading
from logitkit.stats.odds_ratios import ratio_functions, ratio_positions
from logitkit.stats.profile import profile_curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PROFILES = 60
MOST_REMARKS = 6


def forest(
    fit: Model,
    *,
    terms: Sequence[str] | str | None = None,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> "Figure":
    """Odds ratios, or for another link the coefficients, each level against its reference."""
    readings = {term: reading(fit, term) for term in _chosen(fit, terms)}
    shown = [term for term, (is_ratio, _) in readings.items() if is_ratio]
    if readings and not shown:
        raise LogitkitError('No term has an estimate that can be read alone. Use plot("effect").')
    rows = np.sort(fit.positions([j for term in shown for j in term.columns]))
    require_rows(len(rows))
    functions = ratio_functions(fit, units)[np.isin(ratio_positions(fit), rows)]
    linear = fit.linear(functions)
    values, is_logit = shown_limits(fit, functions, linear, ci, level), fit.options.link == "logit"
    with np.errstate(over="ignore"):
        table = pd.DataFrame(
            np.exp(values) if is_logit else values,
            _labels(fit.names[rows], fit, shown, units or {}),
            ["estimate", "lower", "upper"],
        )

    remarks = [readings[term][1] for term in shown]
    remarks = [text for text in remarks if text and (is_logit or "odds ratio" not in text)]
    if len(remarks) > MOST_REMARKS:
        remarks = ["A term inside an interaction holds only at one value of the others."]
    if hidden := [term.name for term in readings if term not in shown]:
        remarks.append(f"Left out, with no estimate that can be read alone: {join(hidden)}.")
    if (ci or fit.default_interval) == "profile":
        remarks.append("Limits are from the profile likelihood.")
    elif ci is None and needs_profile(fit, linear).any():
        remarks.append("Separation: an estimate that is not finite has profile-likelihood limits.")
    measure = "Odds ratio" if is_logit else f"{fit.options.link.capitalize()} coefficient"
    return draw_forest(table, measure=measure, ratios=is_logit, level=level, note=" ".join(remarks))


def _chosen(fit: Model, names: Sequence[str] | str | None) -> list[Term]:
    known = {term.name: term for term in fit.spec.terms}
    wanted = list(known if names is None else [names] if isinstance(names, str) else names)
    for name in wanted:
        if name not in known:
            hint = suggestion(str(name), known, "terms")
            raise LogitkitError(f"The model has no term {quote(name)}. {hint}")
    return [term for name, term in known.items() if name in wanted]


def _labels(
    names: pd.Index, fit: Model, terms: Sequence[Term], units: Mapping[str, float]
) -> pd.Index:
    """A heading and a name for each coefficient. With several equations, they are the headings."""
    alone: dict[str, str] = {}
    grouped: dict[str, tuple[str, str]] = {}
    for term in terms:
        own, first = [fit.spec.names[j] for j in term.columns], term.predictors[0]
        sizes = [(p.name, label(units[p.name])) for p in term.predictors if p.name in units]
        per = join(size if len(term.predictors) == 1 else f"{size} of {n}" for n, size in sizes)
        alone |= {name: f"{name}, per {per}" for name in own if per}
        if len(term.predictors) == 1 and first.levels:
            node = first.expression
            factor = node.args[0].text if node.kind == "factor" else first.name
            base = label(first.levels[first.reference])
            for name, code in zip(own, term.pieces[0].parts[0].codes, strict=True):
                alone[name] = f"{factor}: {label(first.levels[code])} vs {base}"
                if len(own) > 1:
                    grouped[name] = f"{factor} (vs {base})", label(first.levels[code])
    response, keys = fit.spec.response, {name[0] for name in names if isinstance(name, tuple)}
    against = join(label(level) for level in response.levels if level not in keys)
    return pd.MultiIndex.from_tuples(
        [
            (f"{response.name}: {label(name[0])} vs {against}", alone.get(name[1], name[1]))
            if isinstance(name, tuple)
            else grouped.get(name, ("", alone.get(name, name)))
            for name in names
        ]
    )


def profile(fit: Model, *names: Any, level: float = 0.95) -> "Figure":
    """The profile likelihood of these coefficients; by default, of every slope."""
    slopes = fit.names[np.sort(fit.slopes(*fit.spec.terms))]
    wanted = list(dict.fromkeys(names or (slopes if len(slopes) else fit.names)))
    if len(wanted) > MOST_PROFILES:
        raise LogitkitError(
            f"A plot holds {MOST_PROFILES} profiles, not {len(wanted):,}. Name some, as in "
            f'plot("profile", {quote(wanted[0])}).'
        )
    curves = [
        profile_curve(fit, name, level=level) for name in tracked(wanted, "Profiling", len(wanted))
    ]
    rows = np.array([fit.names.get_loc(name) for name in wanted])
    linear = fit.estimates.take(rows)
    limits = shown_limits(fit, np.eye(len(fit.names))[rows], linear, "profile", level)
    profiles = {}
    for name, curve, (estimate, lower, upper), se in zip(
        wanted, curves, limits, linear.se, strict=True
    ):
        title = ": ".join(map(label, name)) if isinstance(name, tuple) else name
        values, chisq = curve[["value", "chisq"]].to_numpy().T
        profiles[title] = Profile(values, chisq, estimate, lower, upper, se)
    note = "The likelihood has Firth's penalty." * (fit.options.method != "ml")
    return draw_profiles(profiles, level=level, note=note)
