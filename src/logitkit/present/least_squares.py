"""The summary of a least-squares fit, and its numbers as plain data."""

from typing import Any

from logitkit.base.options import check_level
from logitkit.base.words import Level, label, plural, quotes
from logitkit.estimate.least_squares import LinearModel
from logitkit.present.document import Document, Facts, Format, Note, known, section, table
from logitkit.present.export import plain
from logitkit.present.numbers import fixed, number, p_value, percent
from logitkit.present.sections import limit_columns, trio_table
from logitkit.stats import least_squares as linear


def summary(fit: LinearModel, *, level: float = 0.95) -> Document:
    """What is modelled, anything amiss, the estimates and the R² trio."""
    check_level(level)
    n, events, dropped = linear.n(fit), linear.n_events(fit), linear.n_dropped(fit)
    name, trials = fit.spec.response.name, fit.spec.roles.trials
    what = f"that {name} is {label(event(fit))}" if trials is None else f"of {name} out of {trials}"
    bases = (p for p in fit.spec.predictors.values() if p.levels and fit.spec.formula.intercept)
    facts = {
        "Modelled": f"the {'log odds' if fit.scale == 'logit' else 'probability'} {what}",
        "Used": f"{plural(n, 'trial' if trials else 'row')}, {plural(events, 'event')}",
        "Left out": dropped and f"{plural(dropped, 'row')} with missing values",
        "Reference": ", ".join(f"{p.name} = {label((p.levels or ())[p.reference])}" for p in bases),
        "Standard errors": fit.cov_kind != "model" and f"robust ({fit.cov_kind})",
        "Residual SD": f"{number(fit.sigma)} on {fit.df_residual:,} df",
    }
    columns: dict[str, tuple[str, Format]] = {
        "estimate": ("Estimate", number),
        "se": ("SE", number),
        "t": ("t", fixed),
        "p": ("p", p_value),
        **limit_columns(level),
    }
    rate = Facts((("Base rate", percent(events / n)),))
    parts = (
        section("", known(facts), *map(Note, fit.sample.notes), *_cautions(fit)),
        section("Coefficients", table(linear.coefficients(fit, level=level), columns)),
        section("Predictive power", trio_table(linear.r2(fit)), rate),
    )
    model = "Empirical logits" if fit.scale == "logit" else "Linear probability model"
    title = f"{model} by {'WLS' if fit.weighted else 'OLS'}: {fit.spec.formula.text}"
    return Document(title, parts, inputs=fit.sample.inputs)


def to_dict(fit: LinearModel, *, level: float = 0.95) -> dict[str, Any]:
    """The summary's numbers, ready for JSON; nan is None."""
    counts = (linear.n, linear.n_events, linear.n_dropped, linear.n_outside, linear.n_corrected)
    return plain(
        {
            "model": "least_squares",
            "formula": fit.spec.formula.text,
            "options": {"scale": fit.scale, "weighted": fit.weighted, "cov": fit.cov_kind},
            "event": event(fit),
            **{count.__name__: count(fit) for count in counts},
            "sigma": fit.sigma,
            "df_residual": fit.df_residual,
            "r2": linear.r2(fit),
            "level": level,
            "coefficients": linear.coefficients(fit, level=level),
            "aliased": linear.aliased(fit),
        }
    )


def event(fit: LinearModel) -> Level:
    """The level whose probability is modelled; with `trials`, the column that counts it."""
    response = fit.spec.response
    return response.levels[1] if response.levels else response.name


def _cautions(fit: LinearModel) -> list[Note]:
    found = []
    if outside := linear.n_outside(fit):
        found.append(
            f"{outside:,} of {linear.n(fit):,} fitted probabilities are outside [0, 1], so "
            "McFadden's R² does not exist. lk.logistic keeps them inside."
        )
    if corrected := linear.n_corrected(fit):
        found.append(
            f"In {plural(corrected, 'row')} with only one outcome, 1/2 was added to both counts. "
            "lk.logistic needs no such correction."
        )
    if names := linear.aliased(fit):
        found.append(f"Not estimated, for depending on earlier columns: {quotes(names)}.")
    notes = [Note(text, attention=True) for text in found]
    if fit.scale == "probability" and not fit.weighted and fit.cov_kind == "model":
        notes.append(Note('The variance of an outcome changes with p. cov="HC1" allows for that.'))
    return notes
