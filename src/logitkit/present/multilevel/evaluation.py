"""The summary, export and plots of an ordinal or a nominal fit's evaluation on new rows."""

from typing import TYPE_CHECKING, Any, Literal

from logitkit.base.words import plural
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.present.document import Document, Facts, Format, Note, Section, known, section, table
from logitkit.present.export import plain
from logitkit.present.multilevel import plots
from logitkit.present.multilevel.checks import confusion_section
from logitkit.present.multilevel.summary import MOST_LEVELS_SHOWN, TRIO_MEANINGS, base_rates
from logitkit.present.numbers import chi_square, number, percent, share
from logitkit.present.pairs import ORDERED_PAIRS, pair_section
from logitkit.present.plots.kinds import Kinds, draw_kind
from logitkit.present.plots.trio import draw_trio
from logitkit.present.sections import trio_table
from logitkit.stats.level_evaluation import EvaluatedLevels, calibration, level_shares, r2
from logitkit.stats.level_fit import association, confusion_matrix, hosmer_lemeshow

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def summary(scored: EvaluatedLevels) -> Document:
    """The R² trio, discrimination, classification and each level's calibration."""
    n_levels = len(scored.response.levels)
    facts = {
        "Response": f"{scored.response.name}, with {plural(n_levels, 'level')}",
        "Used": plural(scored.n, "row"),
        "Left out": scored.n_dropped
        and f"{plural(scored.n_dropped, 'row')} with missing values or no prediction",
        "Allowing for": scored.dependence,
    }
    rates = Facts((base_rates(level_shares(scored)),))
    parts = [
        section("", known(facts), *map(Note, scored.outcomes.notes)),
        section("Predictive power", trio_table(r2(scored), TRIO_MEANINGS), rates),
    ]
    if isinstance(scored.family, Ordinal):
        parts.append(pair_section(association(scored), ORDERED_PAIRS))
    if n_levels <= MOST_LEVELS_SHOWN:
        parts.append(confusion_section(scored))
        parts.append(_calibration_section(scored))
    return Document("Probabilities against outcomes", tuple(parts))


def _calibration_section(scored: EvaluatedLevels) -> Section:
    columns: dict[str, tuple[str, Format]] = {
        "predicted": ("Predicted", percent),
        "observed": ("Observed", percent),
        "brier": ("Brier score", number),
        "intercept": ("Intercept", share),
        "slope": ("Slope", share),
    }
    note = "Each level against the rest. Ideally the intercept is 0 and the slope 1."
    grouped = None
    if not scored.dependence:
        test = hosmer_lemeshow(scored)
        grouped = Facts((("Hosmer-Lemeshow", chi_square(test.statistic, test.df, test.p)),))
    body = table(calibration(scored), columns, stub="Level")
    return section("Calibration", body, Note(note), grouped)


def to_dict(scored: EvaluatedLevels) -> dict[str, Any]:
    """The summary's numbers, ready for JSON: ±inf is "inf" or "-inf", and nan is None."""
    fields = {
        "levels": scored.response.levels,
        "n": scored.n,
        "n_dropped": scored.n_dropped,
        "r2": r2(scored),
        "association": association(scored) if isinstance(scored.family, Ordinal) else None,
        "confusion_matrix": confusion_matrix(scored),
        "calibration": calibration(scored),
        "hosmer_lemeshow": None if scored.dependence else vars(hosmer_lemeshow(scored)),
        "notes": scored.outcomes.notes,
    }
    return dict(plain(fields))


def plot(scored: EvaluatedLevels, kind: Literal["confusion", "r2"] = "confusion") -> "Figure":
    """A matplotlib figure. For a level's ROC or calibration curve, use `against_rest`."""
    return draw_kind(KINDS, scored, kind, (), {})


def _trio(scored: EvaluatedLevels) -> "Figure":
    return draw_trio(r2(scored), note="For all levels together, in new rows.")


KINDS: Kinds = {"confusion": plots.confusion, "r2": _trio}
