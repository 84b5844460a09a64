"""The summary of an evaluation, and its numbers as plain data."""

from typing import Any

from logitkit.base.words import label, plural
from logitkit.present import diagnostics
from logitkit.present.document import Document, Facts, Note, known, section
from logitkit.present.export import plain
from logitkit.present.numbers import percent
from logitkit.present.sections import trio_table
from logitkit.stats import discrimination
from logitkit.stats.evaluation import Evaluated, base_rate, r2
from logitkit.stats.goodness import hosmer_lemeshow


def summary(rows: Evaluated, *, cutoff: float = 0.5, level: float = 0.95) -> Document:
    """The R² trio, discrimination, classification and calibration."""
    response, unit = rows.response, "row" if rows.roles.trials is None else "trial"
    levels = [label(level) for level in response.levels]
    facts = {
        "Event": f"{response.name} is {levels[1]}, not {levels[0]}" if levels else response.name,
        "Used": f"{plural(rows.n, unit)}, {plural(rows.n_events, 'event')}",
        "Left out": rows.n_dropped and f"{plural(rows.n_dropped, 'row')} with missing values",
        "Allowing for": rows.dependence,
    }
    rate = Facts((("Base rate", percent(base_rate(rows))),))
    parts = (
        section("", known(facts), *map(Note, rows.notes)),
        section("Predictive power", trio_table(r2(rows)), rate),
        diagnostics.association_section(rows, level=level),
        diagnostics.classification_section(rows, cutoff),
        diagnostics.calibration_section(rows, level=level),
    )
    return Document("Probabilities against outcomes", parts)


def to_dict(rows: Evaluated, *, cutoff: float = 0.5, level: float = 0.95) -> dict[str, Any]:
    """The summary's numbers, ready for JSON: ±inf is "inf" or "-inf", and nan is None."""
    curve, levels = discrimination.roc(rows, level=level), rows.response.levels
    grouped = None if rows.dependence else vars(hosmer_lemeshow(rows))
    return plain(
        {
            "event": levels[1] if levels else rows.response.name,
            "n": rows.n,
            "n_events": rows.n_events,
            "n_dropped": rows.n_dropped,
            "r2": r2(rows),
            "association": discrimination.association(rows),
            "roc": {name: value for name, value in vars(curve).items() if name != "table"},
            "classification": discrimination.classification(rows, cutoff),
            "calibration": discrimination.calibration(rows),
            "hosmer_lemeshow": grouped,
            "notes": rows.notes,
        }
    )
