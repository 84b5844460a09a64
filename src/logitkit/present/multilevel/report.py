"""The report of an ordinal or a nominal fit."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from logitkit.base.files import PathLike
from logitkit.base.options import Interval, check_level
from logitkit.base.words import join, label
from logitkit.estimate.multilevel import MultilevelModel, OrdinalModel
from logitkit.present import sections
from logitkit.present.differences import results
from logitkit.present.document import Figure, Note, Section, Text
from logitkit.present.interpret import reading_notes
from logitkit.present.multilevel import checks, interpret, plots, summary
from logitkit.present.numbers import count
from logitkit.present.report import checks as shared
from logitkit.present.report.binary import odds_ratio_table, prefers_profile, term_tests
from logitkit.present.report.findings import Asked, finding_sections, steps_taken
from logitkit.present.report.parts import Extra, extra_sections, headline, part, write_report
from logitkit.stats.r2 import r2

MOST_CURVES = 4


def report(
    fit: MultilevelModel,
    path: PathLike,
    *,
    include: Extra | Iterable[Extra] = (),
    title: str | None = None,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> Path:
    """Write the whole analysis as .html, .docx, .md or .tex, and return the file's path.

    It opens with what needs attention and with the findings, and ends with a methods paragraph.
    A part that does not apply is left out with its reason. No table lists individual rows.
    `include` adds sections, as for a binary fit, and `units` is as in `interpret`.
    """
    check_level(level)
    extras = extra_sections(include)
    ci = ci or interpret.unasked_interval(fit)
    if ci is None and prefers_profile(fit):
        ci = "profile"
    return write_report(
        path,
        summary.title(fit) if title is None else str(title),
        lambda: _sections(fit, extras, Asked(None, {} if units is None else units, ci, level)),
        subtitle=fit.spec.formula.text,
        inputs=fit.inputs,
    )


def _sections(fit: MultilevelModel, extras: list[Section], asked: Asked) -> Iterator[Section]:
    _, units, ci, level = asked
    found = results(fit, units=units, ci=ci, level=level)
    leading, remaining = finding_sections(found, interpret.finding_sentences(fit, found, level))
    steps = steps_taken(fit, found)
    made = [checks.check_slopes(fit, level)] if isinstance(fit, OrdinalModel) else []
    made += [checks.check_fit(fit), shared.check_linearity(fit), shared.check_interactions(fit)]

    yield _opening(fit)
    yield shared.attention_section(summary.amiss(fit), made)
    caption = "Each estimate with its limits, adjusted for the rest of the model."
    forest = Figure(partial(plots.plot, fit, "forest", units=steps, ci=ci, level=level), caption)
    guidance = map(Note, [*interpret.how_to_read(fit), *reading_notes(level)])
    yield part(leading.title, leading, [forest, *guidance] if found else None)
    yield _probabilities(fit, level)
    if fit.options.link == "logit" and fit.spec.terms:
        yield part("Odds ratios", lambda: odds_ratio_table(fit, asked._replace(units=steps)))
    yield summary.coefficient_section(fit, ci, level)
    if fit.spec.terms:
        yield part("Tests of each term", lambda: term_tests(fit, ci or "wald"))
    yield sections.global_test_section(fit)
    yield remaining
    base, *meanings = interpret.trio_sentences(fit)
    yield part("Predictive power", summary.power_section(fit), Text(" ".join(meanings)), Note(base))
    if isinstance(fit, OrdinalModel):
        yield part("Discrimination", lambda: checks.association_section(fit))
    yield part("Classification", lambda: checks.confusion_section(fit))
    yield from (check.section for check in made)
    yield from extras
    yield part("Methods", Text(interpret.methods_paragraph(fit, ci, level)))


def _opening(fit: MultilevelModel) -> Section:
    counts = (
        ("Rows", count(fit.n)),
        ("Levels", count(len(fit.levels))),
    )
    return part("", headline(counts, r2(fit)), summary.overview(fit, []))


def _probabilities(fit: MultilevelModel, level: float) -> Section:
    """Marginal effects, and the curves of the first few variables."""
    names = list(fit.spec.formula.variables)

    def build() -> list[Any]:
        plots.require_few_levels(fit)
        effects = checks.effect_tables(fit, level)
        return [effects, *map(curve, names[:MOST_CURVES]), more if names[MOST_CURVES:] else None]

    def curve(name: str) -> Figure:
        draw = partial(plots.plot, fit, "effect", name, level=level)
        return Figure(draw, f"The probability of each level, by {label(name)}.")

    more = Note(f'For the curves of {join(names[MOST_CURVES:])}, use plot("effect", name).')
    return part("Probabilities", build if names else None)
