"""The findings that the report of a binary fit opens with."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from logitkit.base.options import Interval
from logitkit.estimate.model import BinaryModel, Model
from logitkit.present.comparisons import Subject
from logitkit.present.differences import Result, results
from logitkit.present.document import Bullets, Figure, Note, Section, Text
from logitkit.present.interpret import explained
from logitkit.present.plots.effect import effect
from logitkit.present.plots.estimates import forest
from logitkit.present.report.parts import part
from logitkit.present.sections import reading

MOST_FINDINGS = 10
LEADING_FINDINGS = 6
MOST_CURVES = 4
REMAINING = "The other variables"


class Asked(NamedTuple):
    """The options of a report that bear on its numbers and words."""

    outcome: str | None
    units: Mapping[str, float]
    ci: Interval | None
    level: float


def findings(fit: BinaryModel, asked: Asked) -> tuple[Section, Section, dict[str, float]]:
    """The leading findings, the rest, and the steps that they take for tables to match."""
    outcome, units, ci, level = asked
    found = results(fit, units=units, ci=ci, level=level)
    said, guidance = explained(fit, found, outcome=outcome, level=level)
    steps = steps_taken(fit, found)
    leading, rest = finding_sections(found, said)
    plots = _plots(fit, list(found), asked._replace(units=steps))
    return part(leading.title, leading, plots, map(Note, guidance)), rest, steps


def steps_taken(fit: Model, found: Mapping[Subject, Sequence[Result]]) -> dict[str, float]:
    """The `units` that make a table or a plot agree with the sentences."""
    steps = {
        subject.name: float(own[0].comparison.to)
        for subject, own in found.items()
        if own and subject.shape == "line" and subject.name in fit.spec.predictors
    }
    return {name: step for name, step in steps.items() if step != 1}


def _plots(fit: BinaryModel, subjects: list[Subject], asked: Asked) -> Iterator[Figure]:
    """A forest, and the variables that it cannot show."""
    _, units, ci, level = asked
    if any(reading(fit, term)[0] for term in fit.spec.terms):
        caption = "Each estimate with its limits, adjusted for the rest of the model."
        yield Figure(partial(forest, fit, units=units, ci=ci, level=level), caption)
    curved = [subject.name for subject in subjects if subject.shape == "curve"]
    for name in curved[:MOST_CURVES]:
        yield Figure(partial(effect, fit, name, level=level), f"The fitted curve of {name}.")


def finding_sections(
    found: Mapping[Subject, Sequence[Result]], said: Sequence[str]
) -> tuple[Section, Section]:
    """Those to lead with, and the rest. `said` has a paragraph for each subject."""
    if len(said) <= MOST_FINDINGS:
        every = Bullets(tuple(said)) if said else Text("The model has no predictors.")
        return part("Findings", every), part(REMAINING)
    strengths = [max((result.strength for result in own), default=0.0) for own in found.values()]
    first = sorted(range(len(said)), key=lambda i: -strengths[i])[:LEADING_FINDINGS]
    note = (
        f"These are the {LEADING_FINDINGS} of {len(said):,} variables with the clearest evidence. "
        f'The largest of many estimates tend to be too large. The rest are under "{REMAINING}".'
    )
    rest = tuple(text for i, text in enumerate(said) if i not in first)
    leading = Bullets(tuple(said[i] for i in first))
    return part("Findings", leading, Note(note)), part(REMAINING, Bullets(rest))
