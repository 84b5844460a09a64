"""The plots, plain sentences and report of a conditional fit."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from logitkit.base.files import PathLike
from logitkit.base.options import Interval, check_level
from logitkit.base.words import plural
from logitkit.estimate.conditional import ConditionalModel
from logitkit.present import conditional, sections
from logitkit.present.differences import Result, results
from logitkit.present.document import Document, Figure, Note, Section, Text, section, table
from logitkit.present.findings import event_odds, paragraphs
from logitkit.present.interpret import reading_notes
from logitkit.present.methods import methods
from logitkit.present.numbers import count, percent, share
from logitkit.present.plots import estimates
from logitkit.present.plots.kinds import Kinds, draw_kind
from logitkit.present.plots.trio import draw_trio
from logitkit.present.report import checks
from logitkit.present.report.binary import odds_ratio_table
from logitkit.present.report.findings import Asked, finding_sections
from logitkit.present.report.parts import (
    Extra,
    attention,
    extra_sections,
    headline,
    part,
    write_report,
)
from logitkit.present.report.subsample import require_affordable
from logitkit.present.wording import named, rounded
from logitkit.stats.coefficients import coefficients
from logitkit.stats.hypotheses import type3
from logitkit.stats.r2 import TRIO
from logitkit.stats.within_sets import r2

if TYPE_CHECKING:
    import matplotlib.figure

WITHIN_SETS = (
    "Every comparison is between members of one set, so it is adjusted for all that they share. "
    "The model gives odds ratios but no probabilities, since the sets' own rates are not estimated."
)


def plot(
    fit: ConditionalModel,
    kind: Literal["forest", "profile", "r2"] = "forest",
    *args: Any,
    **options: Any,
) -> "matplotlib.figure.Figure":
    """A matplotlib figure. The kinds take the options that they do for a binary fit."""
    return draw_kind(KINDS, fit, kind, args, options)


def _trio(fit: ConditionalModel) -> "matplotlib.figure.Figure":
    return draw_trio(r2(fit), note="Within matched sets.")


KINDS: Kinds = {"forest": estimates.forest, "profile": estimates.profile, "r2": _trio}


def interpret(
    fit: ConditionalModel,
    *,
    outcome: str | None = None,
    units: Mapping[str, float] | None = None,
    ci: Interval | None = None,
    level: float = 0.95,
) -> Document:
    """What the fit says of each variable, what its R² trio means, and a methods paragraph.

    `outcome="death"` makes the sentences speak of "the odds of death". A number is taken in a
    round step that suits its spread, unless `units={"age": 5}` gives one.
    """
    check_level(level)
    parts = (
        attention(conditional.cautions(fit)),
        *_findings(fit, outcome, units, ci, level),
        section("How to read them", *map(Text, [WITHIN_SETS, *reading_notes(level)])),
        section("Predictive power", Text(_trio_sentences(fit))),
        section("Methods", Text(_methods(fit, ci, level))),
    )
    title = f"In plain words: {fit.spec.formula.text}"
    return Document(title, tuple(part for part in parts if part.contents))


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
    separation, `ci` defaults to "profile".
    """
    check_level(level)
    extras = extra_sections(include)
    ci = ci or ("wald" if fit.solution.limit is None else "profile")
    per = {name: step for name, step in (units or {}).items() if name in fit.spec.predictors}

    def parts() -> Iterator[Section]:
        leading, remaining = _findings(fit, outcome, units, ci, level)
        forest = partial(estimates.forest, fit, units=per, ci=ci, level=level)
        made = [_check_linearity(fit), checks.check_interactions(fit)]
        yield _opening(fit)
        yield checks.attention_section(conditional.cautions(fit), made)
        yield part(
            "Findings",
            leading,
            Figure(forest, "Each odds ratio with its limits, adjusted for the matching."),
            map(Note, [WITHIN_SETS, *reading_notes(level)]),
        )
        yield part("Odds ratios", lambda: odds_ratio_table(fit, Asked(outcome, per, ci, level)))
        yield sections.coefficient_section(coefficients(fit, ci, level=level), level, ci)
        yield part(
            "Likelihood-ratio tests of each term",
            lambda: table(type3(fit, "lr").dropna(), sections.TEST_COLUMNS),
        )
        yield sections.global_test_section(fit)
        yield remaining
        yield part("Predictive power", conditional.power_section(fit), Text(_trio_sentences(fit)))
        yield part("Discrimination", lambda: conditional.association_section(fit))
        yield from (check.section for check in made)
        yield from extras
        yield part("Methods", Text(_methods(fit, ci, level)))

    heading = "Conditional logistic regression" if title is None else str(title)
    return write_report(path, heading, parts, subtitle=fit.spec.formula.text, inputs=fit.inputs)


@checks.named_check("Linearity")
def _check_linearity(fit: ConditionalModel) -> checks.Check:
    """Never on a subsample of the rows, which would leave few sets whole."""
    require_affordable(fit, len(fit.spec.predictors), "linearity()")
    return checks.check_linearity(fit)


def _opening(fit: ConditionalModel) -> Section:
    counts = (
        ("Rows", count(fit.n)),
        ("Cases", count(fit.n_events)),
        ("Informative sets", count(fit.n_sets - fit.n_uninformative)),
    )
    overview = sections.overview(fit, *conditional.facts(fit), amiss=())
    return part("", headline(counts, r2(fit)), overview)


def _findings(
    fit: ConditionalModel,
    outcome: str | None,
    units: Mapping[str, float] | None,
    ci: Interval | None,
    level: float,
) -> tuple[Section, Section]:
    found = results(fit, units=units, ci=ci, level=level)
    if fit.constant and fit.solution.limit is None:
        # A matching variable has no finding, and a caution already says why.
        found = {s: own for s, own in found.items() if not own or not _is_unknown(own)}
    odds = event_odds(fit) if outcome is None else f"the odds of {outcome}"
    return finding_sections(found, paragraphs(fit, found, odds=odds, level=level))


def _is_unknown(own: Iterable[Result]) -> bool:
    return all(isnan(result.estimate) for result in own)


def _trio_sentences(fit: ConditionalModel) -> str:
    mcfadden, ols, tjur = (round(value, 12) + 0.0 for value in r2(fit)[list(TRIO)])
    return (
        f"McFadden's R² is {share(mcfadden)}: the model removes {percent(mcfadden)} of the "
        "uncertainty (entropy) about which members of a set are its cases. "
        f"The OLS R² is {share(ols)}: the fitted probabilities have {percent(abs(ols))} "
        f"{'less' if ols >= 0 else 'more'} squared error than equal chances within each set. "
        f"Tjur's R² is {share(tjur)}: on average, a case's fitted probability is "
        f"{rounded(100 * abs(tjur))} percentage points {'above' if tjur >= 0 else 'below'} that of "
        "its controls. All three depend on the number of controls a case, and cannot be compared "
        "with those of an unmatched model."
    )


def _methods(fit: ConditionalModel, ci: Interval | None, level: float) -> str:
    idle = f" ({fit.n_uninformative:,} of which lacked a case or a control, and so added nothing)"
    model = (
        f"{event_odds(fit)} by conditional logistic regression within {plural(fit.n_sets, 'set')} "
        f"of {named(str(fit.strata))}{idle * bool(fit.n_uninformative)}"
    )
    estimator = "maximising the exact conditional likelihood"
    return methods(fit, model=model, estimator=estimator, ci=ci, level=level)
