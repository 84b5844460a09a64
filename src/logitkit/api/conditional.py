"""Conditional models of matched sets."""

from collections.abc import Mapping

from logitkit.api.logistic import prepare_binary
from logitkit.api.warn import warn_of_separation
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Coding
from logitkit.base.words import quote
from logitkit.data.source import Data
from logitkit.estimate.conditional import fit_sets
from logitkit.results.conditional import ConditionalFit


def conditional(
    formula: str,
    data: Data,
    strata: str | None = None,
    event: object = None,
    *,
    freq: str | None = None,
    offset: str | None = None,
    reference: Mapping[str, object] | None = None,
    coding: Coding = "reference",
) -> ConditionalFit:
    """Fit matched sets with any numbers of cases and controls, by the conditional likelihood.

    Each set has its own intercept, which conditioning on its number of cases removes. The
    likelihood is the exact one, as in R's `clogit` and the STRATA statement of SAS.

    Args:
        formula: The response and the terms, as in "case ~ exposed + age".
        data: A pandas, polars or Arrow table, a dict of columns, or the path of a file.
        strata: The column that names each row's matched set.
        event: The level that marks a case. 0/1, false/true and no/yes need none.
        freq: The column that says how many times each row occurs within its set.
        offset: A column that is added to the linear predictor.
        reference: The reference levels of factors, as in {"race": "white"}. By default, the first.
        coding: "reference", or "effect" for coefficients that sum to zero over the levels.

    >>> pairs = {"pair": [1, 1, 2, 2, 3, 3], "case": [1, 0] * 3, "exposed": [1, 0, 1, 0, 0, 1]}
    >>> conditional("case ~ exposed", pairs, strata="pair").coef.round(3).tolist()
    [0.693]
    """
    check_strata(strata)
    _, _, spec, sample, _ = prepare_binary(
        formula,
        data,
        event=event,
        freq=freq,
        offset=offset,
        reference=reference,
        coding=coding,
        cluster=strata,  # one role groups the rows, into clusters or into sets
    )
    return warn_of_separation(fit_sets(ConditionalFit, spec, sample))


def check_strata(strata: object) -> None:
    if not isinstance(strata, str):
        given = quote(strata) if strata is None else f"a {type(strata).__name__}"
        raise LogitkitError(
            f"strata cannot be {given}. Give the name of the one column that says which matched "
            'set each row is in, as in strata="pair".'
        )
