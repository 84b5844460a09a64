"""All that is said of a fit in sentences, which `interpret` prints and a report quotes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from logitkit.base.options import Interval
from logitkit.estimate.model import Model
from logitkit.present.document import Document, Note, Text, section
from logitkit.present.numbers import confidence
from logitkit.present.prose.comparisons import Subject
from logitkit.present.prose.differences import Result
from logitkit.present.sections import about
from logitkit.stats.r2 import TRIO

NO_FINDINGS = "The model has no predictors."


class Asked(NamedTuple):
    """The options that bear on the numbers and the words."""

    outcome: str | None
    units: Mapping[str, float] | None
    ci: Interval | None
    level: float


class Account(NamedTuple):
    asked: Asked
    found: Mapping[Subject, Sequence[Result]]
    findings: list[str]
    """A paragraph for each subject of `found`."""
    advice: list[str]
    """How to read the findings of this family."""
    baseline: str
    """What the R² trio depends on."""
    trio: list[str]
    methods: str

    @property
    def guidance(self) -> list[str]:
        """The family's advice, then what holds for all. With no findings there is none."""
        general = [
            "These are associations. Whether changing a variable would change the outcome depends "
            "on how the data arose and on what the model leaves out.",
            f"A {confidence(self.asked.level)} confidence interval (CI) holds the values that the "
            "data are compatible with, if the model is right. Where the direction is uncertain, "
            "that is no evidence that there is no association: look at how large a one the "
            "interval allows.",
        ]
        return self.advice + general if self.findings else []


def in_plain_words(fit: Model, cautions: Sequence[str], account: Account) -> Document:
    parts = (
        section("Needs attention", *(Note(text, attention=True) for text in cautions)),
        section("Findings", *map(Text, account.findings or [NO_FINDINGS])),
        section("How to read them", *map(Text, account.guidance)),
        section("Predictive power", *map(Text, [account.baseline, *account.trio])),
        section("Methods", Text(account.methods)),
    )
    return about(fit, "In plain words", parts)


def trio_values(r2: pd.Series) -> list[float]:
    """Without the rounding error that would make a null model's negative."""
    return [round(r2[name], 12) + 0.0 for name in TRIO]
