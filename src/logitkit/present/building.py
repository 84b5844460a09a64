"""What summaries and reports show of the tables from `validate` and `dominance`."""

from functools import partial

import pandas as pd

from logitkit.base.words import join, plural
from logitkit.present.document import (
    Figure,
    Format,
    Note,
    Section,
    Text,
    section,
    table,
)
from logitkit.present.inference import R2_NAMES
from logitkit.present.numbers import fixed, percent, share
from logitkit.present.plots.building import plot_dominance, plot_validation
from logitkit.present.sections import limit_columns
from logitkit.stats.r2 import TRIO

SCORE_NAMES = {name: f"{text} R²" for name, text in R2_NAMES.items()}
SCORE_NAMES |= {"c": "c", "brier": "Brier score", "calibration_slope": "Calibration slope"}
# A report shows these of all the measures, unless the user chose some.
HEADLINE = (*TRIO, "nagelkerke", "c", "brier", "calibration_slope")


def validation_section(scores: pd.DataFrame) -> Section:
    facts = scores.attrs
    shown = scores[scores.index.isin(HEADLINE)] if len(scores) > 2 * len(HEADLINE) else scores
    resamples = f"{facts['resamples']:,} bootstrap resamples of {facts['unit']}s"
    what = "The whole selection was repeated" if facts["selection"] else "The model was refitted"
    if facts["folds"] is None:
        method = f"{what} in {resamples}."
    else:
        method = f"{what} without each of {facts['folds']:,} folds; limits are from {resamples}."
    columns: dict[str, tuple[str, Format]] = {
        name: (name.capitalize(), share) for name in ("apparent", "optimism", "corrected")
    }
    body = table(shown.rename(SCORE_NAMES), columns | limit_columns(facts["level"], share))
    figure = Figure(partial(plot_validation, scores), "The R² trio, corrected for optimism")
    return section(
        "Validation",
        Text(f"{method} The corrected value is what to expect on new rows like these."),
        body,
        *_troubles(shown),
        figure if set(TRIO) <= set(scores.index) else None,
    )


def _troubles(scores: pd.DataFrame) -> list[Note]:
    facts, notes = scores.attrs, []
    some = partial(plural, noun="resample" if facts["folds"] is None else "fold")
    if facts["separated"]:
        notes.append(Note(f"Separation in {some(facts['separated'])}: the limiting fit was used."))
    if facts["undetermined"]:
        text = (
            f"In {some(facts['undetermined'])} some rows had no prediction, as when a rare level "
            "is not drawn. They were given the null model's."
        )
        notes.append(Note(text))
    lost = facts["resamples"] - scores["used"]
    if len(undefined := scores.index[scores["used"] == 0]):
        text = (
            f"{join(map(SCORE_NAMES.__getitem__, undefined))}: undefined, as when a refit gives "
            "no chance to an outcome that occurred, or predicts the same for every row."
        )
        notes.append(Note(text, attention=True))
    remedy = "Merging rare levels helps."
    if facts["selection"] and not (facts["separated"] or facts["undetermined"]):
        remedy = "A resample that selects no term predicts the same for every row."
    for count in sorted(set(lost) - {0, facts["resamples"]}):
        names = join(SCORE_NAMES[name] for name in scores.index[lost == count])
        text = (
            f"{names}: undefined in {count:,} of the {facts['resamples']:,} resamples. These tend "
            f"to be the worst, so the corrected value may still be too good. {remedy}"
        )
        notes.append(Note(text, attention=True))
    return notes


def dominance_section(parts: pd.DataFrame) -> Section:
    measure, orders = SCORE_NAMES[parts.attrs["measure"]], parts.attrs["orders"]
    columns: dict[str, tuple[str, Format]] = {
        "contribution": ("Contribution", partial(fixed, decimals=4)),
        "share": ("Share", percent),
    }
    if orders:
        columns["se"] = ("Sampling SE", partial(fixed, decimals=4))
    over = f"{orders:,} random orders" if orders else "the orders"
    return section(
        "Each term's share",
        Text(
            f"A contribution is the gain in the {measure} when the term enters, averaged over "
            f"{over} in which the terms can enter. It describes prediction, not cause."
        ),
        table(parts.sort_values("contribution", ascending=False, kind="stable"), columns),
        Figure(partial(plot_dominance, parts), f"Contributions to the {measure}"),
    )
