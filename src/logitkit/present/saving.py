"""Saving a model as JSON."""

import json
import warnings
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from logitkit import __version__
from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike, atomic_output, check_output
from logitkit.base.words import quotes
from logitkit.estimate.model import BinaryModel, Model
from logitkit.present.records import encode
from logitkit.solve.maximum import Estimate
from logitkit.solve.rays import extreme_rays
from logitkit.stats.separation import separated_terms, separation

FORMAT, VERSION = "logitkit model", 1
MOST_BYTES = 2**28
# What a loaded fit still gives, although it may have taken rows to compute.
KEPT = ("deviance", "null_deviance", "r2", "information_gain", "summary", "to_dict")


def save(fit: Model, path: PathLike) -> Path:
    """Write the model as a JSON file that `lk.load` opens, with identical results.

    The file holds the formula, levels, knots, estimates and summary statistics, and no table of
    rows. Of perfectly predicted rows it keeps only the directions that bound them. Where those
    give away the rows nearest the boundary, a warning says so.

    >>> import logitkit as lk
    >>> _ = lk.logistic("vote ~ ideology", lk.example(), event="Dole").save("model.json")
    >>> lk.load("model.json").predict({"ideology": [2, 6]})["p"].round(3).tolist()
    [0.035, 0.806]
    """
    target = check_output(path, fit.inputs)
    if target.suffix.lower() in (".pkl", ".pickle", ".joblib", ".rds"):
        raise LogitkitError(
            f"A model is saved as JSON, not as {target.suffix}. End its name in .json."
        )
    remembered, solution = fit.remembered, fit.solution
    if fit.held is not None:
        # A copy starts with nothing remembered, so the file does not depend on earlier calls.
        copy = replace(fit)
        work_out(copy)
        remembered, solution = copy.remembered, _without_rows(solution)
    bare = replace(fit, held=None, solution=solution)
    content = json.dumps(encode({"fit": bare, "remembered": remembered}), allow_nan=False)
    head = {"format": FORMAT, "version": VERSION, "logitkit": __version__}
    text = f'{json.dumps(head | {"sha256": checksum(content)})[:-1]},\n"model": {content}}}\n'
    if len(text) > MOST_BYTES:
        raise LogitkitError(
            f"With {fit.k:,} coefficients the file would pass the limit of {MOST_BYTES >> 20} MB. "
            "Merge levels, or keep fit.coef instead."
        )
    with atomic_output(path, fit.inputs) as temporary:
        temporary.write_text(text, encoding="ascii")
    if terms := _exposed_terms(fit):
        firth = ", or save a fit by Firth's method, which holds no rows"
        warnings.warn(
            f"The model is separated by {quotes(terms)}, so the values of the rows nearest the "
            "boundary can be worked out from the saved file. Share it only as you would the "
            f"data{firth * isinstance(fit, BinaryModel)}.",
            stacklevel=2,
        )
    return target


def _exposed_terms(fit: Model) -> list[str]:
    """The empty levels of one factor, or one endless slope, tell no more than the summary does."""
    terms = [] if fit.solution.limit is None else separated_terms(fit)
    has_number = any(p.levels is None for term in terms for p in term.predictors)
    is_exposed = len(terms) > 1 or (has_number and len(separation(fit).coefficients) > 1)
    return [term.name for term in terms] if is_exposed else []


def checksum(content: str) -> str:
    return sha256(content.encode()).hexdigest()


def work_out(fit: Any) -> None:
    """Compute each kept result that this family has, and that is defined for this fit."""
    for name in KEPT:
        with suppress(LogitkitError):
            if hasattr(type(fit), name) and callable(result := getattr(fit, name)):
                result()


def _without_rows(estimate: Estimate) -> Estimate:
    limit = estimate.limit and replace(estimate.limit, cone=extreme_rays(estimate.limit.cone))
    return replace(estimate, limit=limit, peak=estimate.peak and _without_rows(estimate.peak))
