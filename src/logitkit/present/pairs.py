"""Concordant and discordant pairs, and the measures made from them."""

import pandas as pd

from logitkit.present.document import Facts, Note, Section, section
from logitkit.present.numbers import count, percent, share

NAMES = {"somers_d": "Somers' D", "gamma": "Gamma", "tau_a": "Tau-a"}
ORDERED_PAIRS = (
    "c is the chance that, of two rows at different levels, the higher is predicted higher."
)


def pair_facts(pairs: pd.Series) -> list[tuple[str, str]]:
    """`pairs` is from `association`."""
    kinds = ("concordant", "discordant", "tied")
    shares = ", ".join(f"{percent(pairs[kind] / pairs['pairs'])} {kind}" for kind in kinds)
    measures = ((name, share(pairs[key])) for key, name in NAMES.items())
    return [("Pairs", f"{count(pairs['pairs'])}: {shares}"), *measures]


def pair_section(pairs: pd.Series, note: str) -> Section:
    """For a fit that has no ROC curve."""
    facts = Facts((("Concordance (c)", share(pairs["c"])), *pair_facts(pairs)))
    return section("Discrimination", facts, Note(note))
