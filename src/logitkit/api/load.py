"""Opening a saved model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike
from logitkit.base.options import Options
from logitkit.base.words import quote
from logitkit.data.files import reading
from logitkit.design.formula import HIGHEST_ORDER, MOST_TERMS, Formula
from logitkit.design.layout import Predictor
from logitkit.design.matched import MatchedSpec, Sets
from logitkit.design.response import Response, Roles
from logitkit.design.spec import Spec
from logitkit.estimate.model import Counts
from logitkit.likelihoods.binary import Binary
from logitkit.likelihoods.conditional import Conditional
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.present.records import decode, encode
from logitkit.present.saving import FORMAT, MOST_BYTES, VERSION, checksum, work_out
from logitkit.results.binary import BinaryFit
from logitkit.results.conditional import ConditionalFit
from logitkit.results.fit import Fit
from logitkit.results.nominal import NominalFit
from logitkit.results.ordinal import OrdinalFit
from logitkit.rows.frame import Factor, Frame
from logitkit.solve.aliasing import Basis
from logitkit.solve.maximum import Estimate
from logitkit.solve.separation import Escape, Limit

# All that a file can have built. Their names and fields are the file format.
_CLASSES: tuple[type, ...] = (
    *(BinaryFit, OrdinalFit, NominalFit, Binary, Ordinal, Nominal),
    *(ConditionalFit, Conditional, MatchedSpec, Sets),
    *(Spec, Formula, Predictor, Response, Roles, Options, Counts),
    *(Basis, Estimate, Limit, Escape),
)
# As JSON, many times what a spline of the most knots learns.
LONGEST_STATE = 20_000
REMEDY = "Use an unchanged copy, or fit and save the model again"


def load(path: PathLike) -> Any:
    """The fit that `save` wrote, of the same class. Nothing in the file is run.

    It gives its estimates, Wald tests, R² and summary, and predicts unless it is conditional. It
    holds no rows, so methods that need them refuse. So does `load`, if the file was cut short or
    edited.
    """
    with reading(path):
        content = _content(Path(path).expanduser())
        try:
            with np.errstate(all="ignore"):
                return _rebuilt(content)
        except Exception as error:  # whatever a forged file makes go wrong, it is no model
            reason = f" ({str(error)[:200].rstrip('.')})" if isinstance(error, ValueError) else ""
            raise LogitkitError(f"it does not describe a valid model{reason}. {REMEDY}") from None


def _content(path: Path) -> Any:
    with path.open("rb") as file:
        start = file.read(256)
        if FORMAT.encode() not in start:
            raise LogitkitError("it is not a saved model. Give a file from fit.save() or --save")
        raw = b"" if path.stat().st_size > MOST_BYTES else start + file.read(MOST_BYTES)
    if not 0 < len(raw) <= MOST_BYTES:
        raise LogitkitError(f"it is larger than any saved model ({MOST_BYTES >> 20} MB). {REMEDY}")
    try:
        whole = json.loads(raw)
        version, content = whole["version"], whole["model"]
        is_intact = whole["sha256"] == checksum(json.dumps(content, allow_nan=False))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise LogitkitError(f"it has been cut short or damaged. {REMEDY}") from None
    if version != VERSION:
        raise LogitkitError(
            f"its format is version {quote(version)}, and this logitkit reads version {VERSION}. "
            "Upgrade logitkit"
        )
    if not is_intact:
        raise LogitkitError(f"it has been changed since it was saved. {REMEDY}")
    return content


def _rebuilt(content: Any) -> Fit:
    parts = decode(content, {kind.__name__: kind for kind in _CLASSES})
    fit = parts["fit"]
    if not isinstance(fit, Fit) or not isinstance(parts["remembered"], dict):
        raise ValueError("it holds no fit")
    # In this order, since each check relies on those before it to bound its work.
    for checks in (_spec_checks(fit.spec), _size_checks(fit)):
        for what, holds in checks:
            if not holds:
                raise ValueError(f"its {what} do not fit the rest")
    fit.remembered.update(parts["remembered"])
    work_out(fit)
    return fit


def _spec_checks(spec: Spec) -> Iterator[tuple[str, bool]]:
    terms = spec.formula.terms
    yield "terms", len(terms) <= MOST_TERMS and all(0 < len(t) <= HIGHEST_ORDER for t in terms)
    yield "predictors", spec.predictors.keys() == spec.formula.predictors.keys()
    yield "knots", all(len(json.dumps(encode(s))) < LONGEST_STATE for s in spec.state.values())
    for name, p in spec.predictors.items():
        levels = (0, 1) if p.levels is None else p.levels
        yield "predictors", p.name == name and p.width > 0
        yield "levels", 1 < len(levels) == len(set(levels)) and 0 <= p.reference < len(levels)
    blank = spec.values(Frame({name: np.full(1, np.nan) for name in spec.formula.variables}, 1))
    for name, p in spec.predictors.items():
        column = blank[name]
        yield "knots", isinstance(column, Factor) or column.size == p.width


def _size_checks(fit: Fit) -> Iterator[tuple[str, bool]]:
    basis, family, outcomes = fit.basis, fit.likelihood, fit.counts.outcomes
    width, lost = len(fit.spec.names), len(basis.aliased)
    n_levels = len(fit.spec.response.levels) or 2
    yield "outcomes", len(outcomes) == n_levels == getattr(family, "n_levels", 2)
    yield "counts", min(outcomes) > 0 <= fit.counts.n_dropped
    yield "sets", isinstance(fit.spec, MatchedSpec) == isinstance(fit, ConditionalFit)
    if isinstance(fit, ConditionalFit):
        yield "sets", all(min(sets) >= 0 for sets in fit.sets)
        yield "sets", sum(sets.n_rows for sets in fit.sets) == fit.n
    yield "columns", basis.width == width >= getattr(family, "width", 0)
    yield "columns", len(set(basis.aliased) & set(range(width))) == lost
    yield "columns", (basis.null is None) == (not lost) and (basis.mix is not None or not lost)
    yield "columns", _is_shaped(basis.shift, width) and _is_shaped(basis.null, width, lost)
    yield "columns", _is_shaped(basis.mix, width, basis.rank)
    k = len(fit.solution.theta)
    yield "estimates", _is_shaped(fit.covariance, k, k) and n_levels <= k + 2
    yield "estimates", not isinstance(family, Nominal) or k == (n_levels - 1) * basis.rank
    yield "estimates", fit.to_user.shape == (len(fit.names), k)
    for estimate in (fit.solution, fit.peak):
        yield "estimates", _is_shaped(estimate.theta, k) and _is_shaped(estimate.inverse, k, k)
        if (limit := estimate.limit) is not None:
            free = limit.null.shape[-1]
            yield "limits", _is_shaped(limit.null, k, free)
            yield "limits", _is_shaped(limit.cone, len(limit.cone), free)


def _is_shaped(array: np.ndarray | None, *shape: int) -> bool:
    return array is None or array.shape == shape
