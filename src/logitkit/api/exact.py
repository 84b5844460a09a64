"""Exact conditional inference."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from logitkit.api.conditional import check_strata
from logitkit.api.logistic import binary_coder
from logitkit.base.arrays import Integers, Matrix
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Options
from logitkit.base.progress import tracked
from logitkit.base.words import quote, suggestion
from logitkit.data.source import Data, open_source
from logitkit.design.response import Roles
from logitkit.design.sample import prepare, read_formula
from logitkit.design.spec import Spec
from logitkit.estimate.conditional import ConditionalModel, fit_sets
from logitkit.estimate.fit import fit_model
from logitkit.estimate.model import BinaryModel
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.links import LINKS
from logitkit.permutation.budget import TooLargeError
from logitkit.permutation.distribution import Grouped, null_distribution
from logitkit.permutation.model import Examined
from logitkit.results.exact import ExactFit
from logitkit.rows.block import Block
from logitkit.rows.protocol import collect


def exact(
    formula: str,
    data: Data,
    terms: str | Iterable[str] | None = None,
    event: object = None,
    trials: str | None = None,
    freq: str | None = None,
    strata: str | None = None,
    *,
    reference: Mapping[str, object] | None = None,
) -> ExactFit:
    """Exact tests, estimates and limits, which are valid in any sample, separated ones included.

    Each term is judged by the distribution of its sufficient statistic given those of all the
    other terms, as in the EXACT statement of SAS. A problem that is too large is refused.

    Args:
        formula: The response and the terms, as in "better ~ treatment + sex".
        data: A pandas, polars or Arrow table, a dict of columns, or the path of a file.
        terms: The terms, or single coefficients, to examine. By default, every term.
        event: The level whose probability is modelled. 0/1, false/true and no/yes need none.
        trials: The column of trials; the response then counts events.
        freq: The column that says how many times each row occurs.
        strata: The column that names matched sets, each of which has its own intercept.
        reference: The reference levels of factors, as in {"race": "white"}. By default, the first.

    >>> tea = {"guess": [1, 1, 1, 0, 1, 0, 0, 0], "milk_first": [1, 1, 1, 1, 0, 0, 0, 0]}
    >>> exact("guess ~ milk_first", tea).tests()["probability_p"].round(4).tolist()
    [0.4857]
    """
    if strata is not None:
        check_strata(strata)
    roles = Roles(trials=trials, freq=freq, group=strata)
    source = open_source(data)
    parsed = read_formula(formula, source, roles)
    if strata is None and not parsed.intercept:
        raise LogitkitError(
            "Exact inference conditions on the number of events, which takes an intercept. "
            'Remove "0 +" or "- 1" from the formula.'
        )
    parsed = replace(parsed, intercept=True)
    spec, sample = prepare(parsed, source, roles, binary_coder(event, roles), reference=reference)
    model: BinaryModel | ConditionalModel
    if strata is None:
        model = fit_model(BinaryModel, Binary(LINKS["logit"]), spec, sample, Options())
    else:
        model = fit_sets(ConditionalModel, spec, sample)
    chosen = _chosen(model.spec, terms)
    # An aliased column would fix the statistics of those that it depends on.
    used = model.slopes(*model.spec.terms)
    offset = len(spec.names) - len(model.names)
    rows = Grouped(*collect(sample.compact, _grouped, used + offset))
    tested = [
        _enumerate(name, columns, used, rows)
        for name, columns in tracked(chosen.items(), "Enumerating", len(chosen))
    ]
    return ExactFit(model, tuple(tested))


def _chosen(spec: Spec, terms: str | Iterable[str] | None) -> dict[str, range]:
    known = {term.name: term.columns for term in spec.terms}
    if terms is None:
        terms = list(known)
    names = list(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
    if not names:
        raise LogitkitError("There is no term to examine. Put one in the formula and in terms.")
    for term in spec.terms:
        for j in term.columns:
            known.setdefault(spec.names[j], range(j, j + 1))
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise LogitkitError(
                f"terms names {quote(name)}, which is not a term or a slope of the formula. "
                + suggestion(str(name), known, "choices")
            )
    return {name: known[name] for name in names}


def _grouped(block: Block, columns: Integers) -> tuple[Matrix, Integers, Integers, Integers]:
    events = block.y if block.freq is None else block.y * block.freq
    stratum = np.zeros(len(block), dtype=np.intp) if block.group is None else block.group
    counts = events.astype(np.int64), block.size().astype(np.int64)
    return block.x.dense()[:, columns], *counts, stratum


def _enumerate(name: str, columns: range, used: Integers, rows: Grouped) -> Examined:
    own = np.flatnonzero(np.isin(used, columns))
    try:
        return Examined(name, columns, used[own], null_distribution(rows, own))
    except TooLargeError:
        singly = ", name its coefficients singly there" if len(own) > 1 else ""
        raise LogitkitError(
            f"The exact distribution for {quote(name)} is too large to enumerate. Use Firth's "
            'method, lk.logistic(..., method="firth"), or lk.conditional for matched sets. To stay '
            f"exact, leave it out of terms{singly}, or round or group the numeric predictors."
        ) from None
