"""The two-by-two table at a grid of cutoffs. A page holds these counts, and no row."""

import numpy as np
import pandas as pd

from logitkit.base.arrays import Vector
from logitkit.metrics.predictions import Predictions
from logitkit.present.diagnostics import classification_section
from logitkit.present.document import Column, Content, Slider, Table
from logitkit.present.numbers import count, percent
from logitkit.present.plots.probabilities import reach
from logitkit.stats.discrimination import classification

STEPS = 100
USUAL_CUTOFF = 0.5
RATES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "accuracy": "Accuracy",
}


def cutoff_slider(rows: Predictions, names: tuple[str, str]) -> tuple[Content, ...]:
    """`names` are those of a non-event and of an event."""
    cutoffs, decimals = _grid(rows)
    rates = classification(rows, cutoffs)
    plain, *notes = classification_section(rows, cutoffs[10:-1:10]).contents
    assert isinstance(plain, Table)
    # At 0.5, a rare event would never be predicted.
    is_rare = cutoffs[-1] <= USUAL_CUTOFF
    start = int(np.argmax(rates["youden"])) if is_rare else STEPS // 2
    stops = tuple(f"{cutoff:.{decimals}f}" for cutoff in cutoffs)
    views = tuple(_view(row, names) for _, row in rates.iterrows())
    return Slider("Cutoff", stops, views, start, plain), *notes


def _grid(rows: Predictions) -> tuple[Vector, int]:
    """Round steps from 0 to where the probabilities end, and the decimals that they take."""
    step = reach(rows.tally) / STEPS
    decimals = int(-np.floor(np.log10(step) + 1e-9))
    digit = next(d for d in (1, 2, 5, 10) if d >= step * 10**decimals - 1e-9)
    return np.arange(STEPS + 1) * digit / 10**decimals, decimals - (digit == 10)


def _view(row: pd.Series, names: tuple[str, str]) -> tuple[Table, Table]:
    other, event = names
    counts = (
        Column("", (f"Predicted {event}", f"Predicted {other}"), is_text=True),
        Column(f"Observed {event}", (count(row["tp"]), count(row["fn"]))),
        Column(f"Observed {other}", (count(row["fp"]), count(row["tn"]))),
    )
    rates = (
        Column("At this cutoff", tuple(RATES.values()), is_text=True),
        Column("Rate", tuple(percent(row[name]) for name in RATES)),
    )
    return Table(counts), Table(rates)
