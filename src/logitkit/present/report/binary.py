"""The report of a binary fit."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import filterfalse
from pathlib import Path

from logitkit.base.files import PathLike
from logitkit.base.options import Interval, check_level
from logitkit.base.words import label
from logitkit.estimate.model import BinaryModel, Model
from logitkit.metrics.predictions import Predictions
from logitkit.present import diagnostics, paper, sections, summary
from logitkit.present.cautions import cautions
from logitkit.present.document import Figure, Note, Section, Text, left_out, table
from logitkit.present.interpret import trio_sentences
from logitkit.present.limits import can_profile
from logitkit.present.methods import methods
from logitkit.present.numbers import count, percent, share
from logitkit.present.paper import is_description
from logitkit.present.plots import evaluation
from logitkit.present.plots.probabilities import draw_histograms
from logitkit.present.report import checks
from logitkit.present.report.cutoffs import cutoff_slider
from logitkit.present.report.findings import Asked, findings
from logitkit.present.report.parts import Extra, extra_sections, headline, part, write_report
from logitkit.present.report.subsample import can_afford
from logitkit.stats.coefficients import coefficients
from logitkit.stats.discrimination import association, predictions
from logitkit.stats.hypotheses import Test, type3
from logitkit.stats.odds_ratios import odds_ratios
from logitkit.stats.r2 import base_rate, r2

# The work of these, in fits of the whole model.
FITS_A_PROFILE = 12
FITS_FOR_CRUDE = 4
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
    elif ci is None and prefers_profile(fit):
        ci = "profile"
    asked = Asked(outcome, {} if units is None else units, ci, level)
    return write_report(
        path,
        f"{summary.TITLES[fit.options.link]} regression" if title is None else str(title),
        lambda: _sections(fit, extras, notes, asked),
        subtitle=fit.spec.formula.text,
        inputs=fit.inputs,
    )


def prefers_profile(fit: Model) -> bool:
    """Wald's limits fail under separation."""
    is_valid = fit.solution.limit is not None and can_profile(fit)
    return is_valid and can_afford(fit, FITS_A_PROFILE * fit.k)


def is_too_large_to_profile(fit: Model) -> bool:
    is_large = fit.default_interval == "profile" and fit.sample.rows.n > ALWAYS_PROFILED
    return is_large and not can_afford(fit, FITS_A_PROFILE * fit.k)


def _sections(
    fit: BinaryModel, extras: list[Section], notes: list[Note], asked: Asked
) -> Iterator[Section]:
    # The rows are ranked once, for every part that needs them.
    rows = predictions(fit)
    leading, remaining, steps = findings(fit, asked)
    goodness = checks.check_fit(fit)
    others = (
        checks.check_linearity(fit),
        checks.check_interactions(fit),
        checks.check_collinearity(fit),
        checks.check_influence(fit),
    )

    yield part("", _opening(fit, rows), notes)
    yield checks.attention_section(cautions(fit), (goodness, *others), "the number of events")
    yield leading
    yield from filter(is_description, extras)
    yield from _estimates(fit, asked._replace(units=steps))
    yield remaining
    yield _power(fit, rows)
    yield _discrimination(rows, asked.level)
    yield goodness.section
    yield _calibration(rows, asked.level)
    yield _classification(fit, rows)
    yield from (check.section for check in others)
    yield from filterfalse(is_description, extras)
    yield part("Methods", Text(methods(fit, ci=asked.ci, level=asked.level)))


def _opening(fit: BinaryModel, rows: Predictions) -> Section:
    counts = (
        ("Rows" if fit.spec.roles.trials is None else "Trials", count(fit.n)),
        ("Events", count(fit.n_events)),
        ("Base rate", percent(base_rate(fit))),
    )
    figures = headline(counts, r2(fit), ("ROC area", share(association(rows)["c"])))
    lead = [("Modelled", summary.modelled(fit))]
    lead += [("Method", summary.METHODS[fit.options.method])] if fit.options.method != "ml" else []
    return part("", figures, sections.overview(fit, *lead, amiss=()))


def _estimates(fit: BinaryModel, asked: Asked) -> Iterator[Section]:
    ci, level = asked.ci or fit.default_interval, asked.level
    if fit.options.link == "logit" and fit.spec.terms:
        yield part("Odds ratios", lambda: odds_ratio_table(fit, asked))
    yield sections.coefficient_section(coefficients(fit, ci, level=level), level, ci)
    if any(len(term.columns) > 1 for term in fit.spec.terms):
        yield part("Tests of each term", lambda: term_tests(fit, ci))
    yield sections.global_test_section(fit)


def odds_ratio_table(fit: Model, asked: Asked) -> Section:
    _, units, ci, level = asked
    if not (fit.spec.formula.intercept or fit.strata) or fit.held is None:
        ratios = odds_ratios(fit, ci, units=units, level=level)
        return sections.odds_ratio_section(fit, ratios, level, units)
    has_others = len(fit.spec.terms) > 1
    crude = has_others and can_afford(fit, FITS_FOR_CRUDE)
    shown = paper.ratio_section(paper.table(fit, crude, ci=ci, units=units, level=level))
    note = left_out("crude odds ratios", "They are slow for a model of this size. Call table().")
    return part("", shown, note if has_others and not crude else None)


def term_tests(fit: Model, ci: Interval) -> Section:
    test: Test = "lr" if ci == "profile" else "wald"
    note = f"{sections.TEST_ADJECTIVES[test]} tests of all a term's coefficients, given the others."
    return part("", table(type3(fit, test), sections.TEST_COLUMNS), Note(note))


def _power(fit: BinaryModel, rows: Predictions) -> Section:
    base, *meanings = trio_sentences(fit)
    names = evaluation.outcome_names(fit, ("Non-events", "Events"))
    caption = "The less the two overlap, the better the model tells events from non-events."
    return part(
        "Predictive power",
        sections.power_section(fit, r2(fit), ("Base rate", percent(base_rate(fit)))),
        Text(" ".join(meanings)),
        Note(base),
        Figure(lambda: draw_histograms(rows.tally, names), caption),
    )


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
