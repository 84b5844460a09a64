"""The comparisons worth a sentence: which values of each variable, at which values of others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Literal, NamedTuple, TypeAlias

from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_mapping
from logitkit.base.words import Level, quote, suggestion
from logitkit.data.checks import find_level
from logitkit.design.expressions import Expression, column
from logitkit.design.layout import Predictor, Term
from logitkit.estimate.model import Model
from logitkit.present.spread import Spread, spreads
from logitkit.stats.odds_ratios import check_units
from logitkit.stats.variables import variable

# More than this for one variable belongs in a table.
MOST_COMPARISONS = 12
MOST_WITH_TWO_PARTNERS = 4
LOGS = ("log", "log2", "log10")

Shape: TypeAlias = Literal["levels", "line", "log", "curve"]


@dataclass(frozen=True, eq=False)
class Subject:
    """What can change by itself: a column, or a predictor that shares its columns with none."""

    name: str
    expression: Expression
    predictors: tuple[Predictor, ...]
    spread: Spread
    shape: Shape
    base: Level
    """The reference level, or a middling value."""

    def values(self) -> list[Level]:
        """The few at which to show another subject's association."""
        if self.shape == "levels":
            return self.spread.distinct()
        return list(self.spread.landmarks(0.25, 0.75))


Setting: TypeAlias = Mapping[Subject, Level]


class Comparison(NamedTuple):
    subject: Subject
    to: Level
    start: Level
    where: Setting


def subjects(fit: Model) -> list[Subject]:
    users: dict[str, list[Predictor]] = {}
    for predictor in fit.spec.predictors.values():
        for name in predictor.expression.columns:
            users.setdefault(name, []).append(predictor)
    chosen = {}
    for name, predictors in users.items():
        whole = predictors[0].expression
        is_alone = all(len(users[other]) == 1 for other in whole.columns)
        is_whole = len(whole.columns) > 1 or whole.kind in ("factor", "compare", "logic")
        expression = whole if is_alone and is_whole and not whole.is_basis else column(name)
        chosen[expression.text] = expression, tuple(predictors)
    found = spreads(fit, (expression for expression, _ in chosen.values()))
    return [_subject(fit, *pair, found[text]) for text, pair in chosen.items()]


def _subject(
    fit: Model, expression: Expression, predictors: tuple[Predictor, ...], spread: Spread
) -> Subject:
    name = expression.args[0].text if expression.kind == "factor" else expression.text
    factors = [p for p in predictors if p.levels and _is_itself(p.expression, expression)]
    if factors or spread.levels or len(spread.values) < 3:
        levels = spread.distinct()
        references = [find_level(tuple(levels), p.levels[p.reference]) for p in factors if p.levels]
        base = levels[next(iter(references), 0) or 0]
        return Subject(name, expression, predictors, spread, "levels", base)
    if expression.kind != "column" or (column_of := variable(fit, name)).is_linear:
        shape: Shape = "line"
    else:
        is_once = all(sum(p in predictors for p in t.predictors) == 1 for t in column_of.terms)
        shape = "log" if is_once and all(_is_log(p.expression) for p in predictors) else "curve"
    return Subject(name, expression, predictors, spread, shape, spread.landmarks(0.5)[0])


def _is_itself(factor: Expression, of: Expression) -> bool:
    return of.text in (factor.text, *(arg.text for arg in factor.args))


def _is_log(node: Expression) -> bool:
    if node.kind == "learn" and node.value in ("center", "scale"):
        return _is_log(node.args[0])
    return node.kind == "math" and node.value in LOGS and node.args[0].kind == "column"


def interactions(fit: Model, subject: Subject) -> list[Term]:
    return [
        term
        for term in fit.spec.terms
        if len(term.predictors) > 1 and any(p in term.predictors for p in subject.predictors)
    ]


def comparisons(
    fit: Model, subject: Subject, everyone: Sequence[Subject], unit: float | None
) -> list[Comparison]:
    """Each change at some values of the subjects that its ratio depends on, or else at one."""
    linked = {*subject.predictors, *(p for t in interactions(fit, subject) for p in t.predictors)}
    partners = [s for s in everyone if s is not subject and not linked.isdisjoint(s.predictors)]
    changes, choices = _changes(subject, unit), [partner.values() for partner in partners]
    if len(changes) > MOST_COMPARISONS:
        return []
    most = MOST_COMPARISONS if len(partners) < 2 else MOST_WITH_TWO_PARTNERS
    if len(changes) * prod(map(len, choices)) > most:
        choices = [[partner.base] for partner in partners]
    return [
        Comparison(subject, to, start, dict(zip(partners, values, strict=True)))
        for values in product(*choices)
        for to, start in changes
    ]


def _changes(subject: Subject, unit: float | None) -> list[tuple[Level, Level]]:
    spread = subject.spread
    if subject.shape == "levels":
        return [(level, subject.base) for level in spread.distinct() if level != subject.base]
    if subject.shape == "line":
        return [(unit or spread.round_unit(), 0.0)]
    low, high = spread.quantiles(0.1, 0.9)
    if subject.shape == "log":
        return [(2.0 if high >= 2 * low else 1.1, 1.0)]
    marks = spread.landmarks(0.1, 0.5, 0.9)
    return list(zip(marks[1:], marks, strict=False))


def check_subject_units(units: Mapping[str, float], everyone: Sequence[Subject]) -> None:
    check_mapping("units", units, '{"age": 10}')
    lines = [subject.name for subject in everyone if subject.shape == "line"]
    for name, size in units.items():
        check_units(name, size)
        if name not in lines:
            hint = suggestion(str(name), lines, "variables that do")
            raise LogitkitError(
                f"units names {quote(name)}, which does not enter the model as a straight line "
                f"over more than two values. {hint}"
            )
