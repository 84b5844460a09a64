"""The section on concordant and discordant pairs, for fits that have no ROC curve."""

import pandas as pd

from logitkit.present.document import Facts, Note, Section, section
from logitkit.present.numbers import count, percent, share

NAMES = {"c": "c", "somers_d": "Somers' D", "gamma": "Gamma", "tau_a": "Tau-a"}
ORDERED_PAIRS = (
    "c is the chance that, of two rows at different levels, the higher is predicted higher."
)


def pair_section(pairs: pd.Series, note: str) -> Section:
    """`pairs` is from `association`."""
    kinds = ("concordant", "discordant", "tied")
    shares = ", ".join(f"{percent(pairs[kind] / pairs['pairs'])} {kind}" for kind in kinds)
    measures = ((name, share(pairs[key])) for key, name in NAMES.items())
    facts = Facts((("Pairs", f"{count(pairs['pairs'])}: {shares}"), *measures))
    return section("Discrimination", facts, Note(note))
