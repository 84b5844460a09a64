"""The report of a conditional fit."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from logitkit.base.files import PathLike
from logitkit.base.options import Interval, check_level
from logitkit.estimate.conditional import ConditionalModel
from logitkit.present.conditional import summary
from logitkit.present.conditional.interpret import account
from logitkit.present.document import Section
from logitkit.present.numbers import count
from logitkit.present.prose.account import Asked
from logitkit.present.report import checks
from logitkit.present.report.extras import Extra, extra_sections
from logitkit.present.report.outline import opening, outline, unasked_interval
from logitkit.present.report.parts import part, write_report
from logitkit.present.report.subsample import require_affordable
from logitkit.present.sections import coefficient_section
from logitkit.stats.coefficients import coefficients
from logitkit.stats.within_sets import r2


def report(
    fit: ConditionalModel,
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

    `include` adds other results as sections. `outcome` and `units` are as in `interpret`. Under
    separation, `ci` defaults to "profile", unless that would be slow.
    """
    check_level(level)
    asked = Asked(outcome, units, ci or unasked_interval(fit), level)
    sections = partial(_sections, fit, asked, extra_sections(include))
    heading = summary.TITLE if title is None else str(title)
    return write_report(path, heading, sections, subtitle=fit.spec.formula.text, inputs=fit.inputs)


def _sections(fit: ConditionalModel, asked: Asked, extras: list[Section]) -> Iterator[Section]:
    said, (*_, ci, level) = account(fit, asked), asked
    made = _check_linearity(fit), checks.check_interactions(fit)
    counts = (
        ("Rows", count(fit.n)),
        ("Cases", count(fit.n_events)),
        ("Informative sets", count(fit.n_sets - fit.n_uninformative)),
    )
    attention = checks.attention_section(summary.cautions(fit), made)
    pairs = part("Discrimination", lambda: summary.association_section(fit))
    return outline(
        fit,
        said,
        extras,
        front=(opening(fit, summary.facts(fit), counts, r2(fit)), attention),
        coefficients=coefficient_section(coefficients(fit, ci, level=level), level, ci),
        power=summary.power_section(fit),
        back=(pairs, *(check.section for check in made)),
    )


@checks.named_check("Linearity")
def _check_linearity(fit: ConditionalModel) -> checks.Check:
    """Never on a subsample of the rows, which would leave few sets whole."""
    require_affordable(fit, len(fit.spec.predictors), "linearity()")
    return checks.check_linearity(fit)
