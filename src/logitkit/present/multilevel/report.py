"""The report of an ordinal or a nominal fit."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from logitkit.base.files import PathLike
from logitkit.base.options import Interval, check_level
from logitkit.base.words import join, label
from logitkit.estimate.multilevel import MultilevelModel, OrdinalModel
from logitkit.present.document import Figure, Note, Section
from logitkit.present.multilevel import checks, plots, summary
from logitkit.present.multilevel.interpret import account, partial_interval
from logitkit.present.numbers import count
from logitkit.present.prose.account import Asked
from logitkit.present.report.checks import attention_section, check_interactions, check_linearity
from logitkit.present.report.extras import Extra, extra_sections
from logitkit.present.report.outline import MOST_CURVES, opening, outline, unasked_interval
from logitkit.present.report.parts import part, write_report
from logitkit.stats.r2 import r2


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
    asked = Asked(None, units, ci or partial_interval(fit) or unasked_interval(fit), level)
    sections = partial(_sections, fit, asked, extra_sections(include))
    heading = summary.title(fit) if title is None else str(title)
    return write_report(path, heading, sections, subtitle=fit.spec.formula.text, inputs=fit.inputs)


def _sections(fit: MultilevelModel, asked: Asked, extras: list[Section]) -> Iterator[Section]:
    said, made, back = account(fit, asked), [], []
    if isinstance(fit, OrdinalModel):
        made.append(checks.check_slopes(fit, asked.level))
        back.append(part("Discrimination", lambda: checks.association_section(fit)))
    made += [checks.check_fit(fit), check_linearity(fit), check_interactions(fit)]
    back.append(part("Classification", lambda: checks.confusion_section(fit)))
    counts = ("Rows", count(fit.n)), ("Levels", count(len(fit.levels)))
    attention = attention_section(summary.amiss(fit), made)
    return outline(
        fit,
        said,
        extras,
        front=(opening(fit, summary.facts(fit), counts, r2(fit)), attention),
        effects=[_probabilities(fit, asked.level)],
        coefficients=summary.coefficient_section(fit, asked.ci, asked.level),
        power=summary.power_section(fit),
        back=(*back, *(check.section for check in made)),
    )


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
