"""The report of a binary fit."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from logitkit.base.files import PathLike
from logitkit.base.options import Interval, check_level
from logitkit.base.words import label
from logitkit.estimate.model import BinaryModel, Model
from logitkit.metrics.predictions import Predictions
from logitkit.present import diagnostics
from logitkit.present.binary import summary
from logitkit.present.binary.checks import check_fit, check_influence
from logitkit.present.binary.cutoffs import cutoff_slider
from logitkit.present.binary.interpret import account
from logitkit.present.cautions import cautions
from logitkit.present.document import Figure, Note, Section
from logitkit.present.numbers import count, percent, share
from logitkit.present.plots import evaluation
from logitkit.present.plots.effect import effect
from logitkit.present.plots.probabilities import draw_histograms
from logitkit.present.prose.account import Account, Asked
from logitkit.present.report import checks
from logitkit.present.report.extras import Extra, extra_sections
from logitkit.present.report.outline import (
    FITS_A_PROFILE,
    MOST_CURVES,
    opening,
    outline,
    unasked_interval,
)
from logitkit.present.report.parts import part, write_report
from logitkit.present.report.subsample import can_afford
from logitkit.present.sections import coefficient_section
from logitkit.stats.coefficients import coefficients
from logitkit.stats.discrimination import association, predictions
from logitkit.stats.r2 import base_rate, r2

# Up to this many rows a penalised fit is always profiled, since there Wald's limits are poorest.
ALWAYS_PROFILED = 10_000
WALD_FOR_SIZE = (
    "Tests and limits are Wald's, since profile limits are slow for a penalised model of this "
    'size. They can be poor for a level with few events. For profile limits, give ci="profile".'
)


def report(
    fit: BinaryModel,
    path: PathLike,
    *,
    include: Extra | Iterable[Extra] = (),
    title: str | None = None,
    outcome: str | None = None,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> Path:
    """Write the whole analysis as .html, .docx, .md or .tex, and return the file's path.

    It opens with what needs attention and with the findings, and ends with a methods paragraph.
    A part that does not apply is left out with its reason. No table lists individual rows.

    `include` adds sections: a list such as `[fit.validate(), fit.dominance()]`, or a dict of
    results, tables, figures and text by title.
    `outcome` and `units` are as in `interpret`. Under separation or Firth's penalty, `ci`
    defaults to "profile", unless the data are so large that this would be slow.

    >>> import logitkit as lk
    >>> fit = lk.logistic("vote ~ age + ideology", lk.example(), event="Dole")
    >>> fit.report("vote.html", outcome="voting for Dole").name
    'vote.html'
    """
    check_level(level)
    extras, notes = extra_sections(include), []
    if ci is None and is_too_large_to_profile(fit):
        ci, notes = "wald", [Note(WALD_FOR_SIZE)]
    asked = Asked(outcome, units, ci or unasked_interval(fit), level)
    sections = partial(_sections, fit, asked, extras, notes)
    heading = summary.title(fit) if title is None else str(title)
    return write_report(path, heading, sections, subtitle=fit.spec.formula.text, inputs=fit.inputs)


def is_too_large_to_profile(fit: Model) -> bool:
    is_large = fit.default_interval == "profile" and fit.sample.rows.n > ALWAYS_PROFILED
    return is_large and not can_afford(fit, FITS_A_PROFILE * fit.k)


def _sections(
    fit: BinaryModel, asked: Asked, extras: list[Section], notes: list[Note]
) -> Iterator[Section]:
    # The rows are ranked once, for every part that needs them.
    rows, said = predictions(fit), account(fit, asked)
    ci, level = asked.ci or fit.default_interval, asked.level
    goodness, *others = made = (
        check_fit(fit),
        checks.check_linearity(fit),
        checks.check_interactions(fit),
        checks.check_collinearity(fit),
        check_influence(fit),
    )
    # A penalised fit is the remedy for these, and looks for neither.
    looked_for = ("separation", "the number of events") if fit.options.method == "ml" else ()
    attention = checks.attention_section(cautions(fit), made, looked_for)
    return outline(
        fit,
        said,
        extras,
        front=(part("", _opening(fit, rows), notes), attention),
        curves=_curves(fit, said),
        coefficients=coefficient_section(coefficients(fit, ci, level=level), level, ci),
        power=summary.power_section(fit),
        histograms=_histograms(fit, rows),
        back=(
            _discrimination(rows, level),
            goodness.section,
            _calibration(rows, level),
            _classification(fit, rows),
            *(check.section for check in others),
        ),
    )


def _opening(fit: BinaryModel, rows: Predictions) -> Section:
    counts = (
        ("Rows" if fit.spec.roles.trials is None else "Trials", count(fit.n)),
        ("Events", count(fit.n_events)),
        ("Base rate", percent(base_rate(fit))),
    )
    area = "ROC area", share(association(rows)["c"])
    return opening(fit, summary.facts(fit), counts, r2(fit), area)


def _curves(fit: BinaryModel, said: Account) -> Iterator[Figure]:
    """The variables that a forest cannot show."""
    curved = [subject.name for subject in said.found if subject.shape == "curve"]
    for name in curved[:MOST_CURVES]:
        draw = partial(effect, fit, name, level=said.asked.level)
        yield Figure(draw, f"The fitted curve of {name}.")


def _histograms(fit: BinaryModel, rows: Predictions) -> Figure:
    names = evaluation.outcome_names(fit, ("Non-events", "Events"))
    caption = "The less the two overlap, the better the model tells events from non-events."
    return Figure(lambda: draw_histograms(rows.tally, names), caption)


def _discrimination(rows: Predictions, level: float) -> Section:
    caption = "The ROC curve. A model no better than chance follows the diagonal."
    return part(
        "Discrimination",
        lambda: diagnostics.association_section(rows, level=level),
        Figure(lambda: evaluation.roc(rows, level=level), caption),
    )


def _calibration(rows: Predictions, level: float) -> Section:
    caption = "Points near the diagonal mean that the probabilities can be taken at face value."
    return part(
        "Calibration",
        lambda: diagnostics.calibration_section(rows, level=level),
        Figure(lambda: evaluation.calibration(rows, level=level), caption),
    )


def _classification(fit: BinaryModel, rows: Predictions) -> Section:
    other, event = map(label, fit.spec.response.levels or ("non-event", "event"))
    advice = "These are the rows fitted, so the rates are optimistic. Choose a cutoff by the costs "
    return part(
        "Classification",
        lambda: cutoff_slider(rows, (other, event)),
        Note(f"{advice}of the two errors."),
        Figure(
            lambda: evaluation.cutoff(rows), "A higher cutoff trades sensitivity for specificity."
        ),
    )
