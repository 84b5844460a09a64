"""Models of a response with several levels, in order or not."""

from collections.abc import Mapping, Sequence
from functools import partial

from logitkit.api.warn import warn_of_separation
from logitkit.base.errors import LogitkitError
from logitkit.base.options import Coding, Covariance, Information, LinkName, Options, check_choice
from logitkit.base.words import quote
from logitkit.data.checks import require_level
from logitkit.data.source import Data, open_source
from logitkit.design.layout import MOST_COLUMNS
from logitkit.design.levels import code_nominal, code_ordinal
from logitkit.design.named import named_terms
from logitkit.design.response import Roles
from logitkit.design.sample import Sample, prepare, read_formula
from logitkit.design.spec import Spec
from logitkit.estimate.fit import fit_model
from logitkit.estimate.partial import checked_order, partial_family
from logitkit.likelihoods.links import LINKS
from logitkit.likelihoods.nominal import Nominal
from logitkit.likelihoods.ordinal import Ordinal
from logitkit.results.nominal import NominalFit
from logitkit.results.ordinal import OrdinalFit


def ordinal(
    formula: str,
    data: Data,
    order: Sequence[object] | None = None,
    link: LinkName = "logit",
    nonproportional: str | Sequence[str] = (),
    *,
    freq: str | None = None,
    weights: str | None = None,
    offset: str | None = None,
    reference: Mapping[str, object] | None = None,
    coding: Coding = "reference",
    cov: Covariance = "model",
    cluster: str | None = None,
    information: Information = "observed",
) -> OrdinalFit:
    """Fit a cumulative model of an ordered response: g(P(Y <= j)) = theta_j - x'b.

    A positive b means higher levels, as in R and Stata; SAS's slopes have the other sign
    (McCullagh 1980). The options that are not listed here are those of `lk.logistic`.

    Args:
        formula: The response and the terms, as in "rating ~ age + sex".
        data: A pandas, polars or Arrow table, a dict of columns, or the path of a file.
        order: The levels from low to high. Numbers and ordered categoricals need none.
        link: "logit" (proportional odds), "probit" or "cloglog".
        nonproportional: The terms that get a slope for each threshold.
        information: "observed", as R's clm and Stata, or "expected", as SAS.

    >>> import logitkit as lk
    >>> fit = lk.ordinal("party ~ ideology + age", lk.example("election"))
    >>> fit.coef.index[-3:].tolist()
    ['weak Republican|strong Republican', 'ideology', 'age']
    """
    prepared = prepare_ordinal(
        formula,
        data,
        order=order,
        link=link,
        nonproportional=nonproportional,
        freq=freq,
        weights=weights,
        offset=offset,
        reference=reference,
        coding=coding,
        cov=cov,
        cluster=cluster,
        information=information,
    )
    return warn_of_separation(checked_order(fit_model(*prepared)))


def nominal(
    formula: str,
    data: Data,
    base: object = None,
    *,
    freq: str | None = None,
    weights: str | None = None,
    reference: Mapping[str, object] | None = None,
    coding: Coding = "reference",
    cov: Covariance = "model",
    cluster: str | None = None,
    information: Information = "observed",
) -> NominalFit:
    """Fit baseline-category logits: ln(P(level) / P(base)) = x'b, with a b for each other level.

    The options that are not listed here are those of `lk.logistic`.

    Args:
        formula: The response and the terms, as in "transport ~ age + income".
        data: A pandas, polars or Arrow table, a dict of columns, or the path of a file.
        base: The level that the others are compared with. By default the first, as in R; SAS
            takes the last and Stata the most frequent.
        information: "observed" or "expected", which are equal in this model.

    >>> import logitkit as lk
    >>> fit = lk.nominal("party ~ ideology", lk.example("election"), base="independent")
    >>> fit.coef.index[-1]
    ('strong Republican', 'ideology')
    """
    prepared = prepare_nominal(
        formula,
        data,
        base=base,
        freq=freq,
        weights=weights,
        reference=reference,
        coding=coding,
        cov=cov,
        cluster=cluster,
        information=information,
    )
    return warn_of_separation(fit_model(*prepared))


def prepare_ordinal(
    formula: str,
    data: Data,
    *,
    order: Sequence[object] | None = None,
    link: LinkName = "logit",
    nonproportional: str | Sequence[str] = (),
    freq: str | None = None,
    weights: str | None = None,
    offset: str | None = None,
    reference: Mapping[str, object] | None = None,
    coding: Coding = "reference",
    cov: Covariance = "model",
    cluster: str | None = None,
    information: Information = "observed",
) -> tuple[type[OrdinalFit], Ordinal, Spec, Sample, Options]:
    """Everything but the fit: the arguments of `fit_model`."""
    options, roles = Options(link, cov, information), Roles(None, freq, weights, offset, cluster)
    source = open_source(data)
    parsed = read_formula(formula, source, roles)
    if not parsed.intercept:
        raise LogitkitError(
            "An ordinal model's thresholds are its intercepts, so it cannot go without. Remove "
            f"the 0 or -1 from {quote(formula)}."
        )
    is_ordered = source.declares_order(parsed.response.text)
    coder = partial(code_ordinal, order=order, is_ordered=is_ordered)
    spec, sample = prepare(parsed, source, roles, coder, reference=reference, coding=coding)
    terms, width = named_terms(spec, nonproportional, "nonproportional"), len(spec.names)
    n_levels = len(spec.response.levels)
    _check_size(spec, width + (n_levels - 2) * (1 + sum(len(term.columns) for term in terms)))
    family = Ordinal(LINKS[link], n_levels)
    if terms:
        family = partial_family(family, terms, sample)
    return OrdinalFit, family, spec, sample, options


def prepare_nominal(
    formula: str,
    data: Data,
    *,
    base: object = None,
    freq: str | None = None,
    weights: str | None = None,
    reference: Mapping[str, object] | None = None,
    coding: Coding = "reference",
    cov: Covariance = "model",
    cluster: str | None = None,
    information: Information = "observed",
) -> tuple[type[NominalFit], Nominal, Spec, Sample, Options]:
    """Everything but the fit: the arguments of `fit_model`."""
    check_choice("information", information, Information)
    options, roles = Options(cov=cov), Roles(None, freq, weights, None, cluster)
    source = open_source(data)
    parsed = read_formula(formula, source, roles)
    spec, sample = prepare(parsed, source, roles, code_nominal, reference=reference, coding=coding)
    name, levels = spec.response.name, spec.response.levels
    _check_size(spec, (len(levels) - 1) * len(spec.names))
    family = Nominal(len(levels), 0 if base is None else require_level(name, levels, base, "base"))
    return NominalFit, family, spec, sample, options


def _check_size(spec: Spec, k: int) -> None:
    if k > MOST_COLUMNS:
        raise LogitkitError(
            f"With the {len(spec.response.levels):,} levels of {quote(spec.response.name)}, the "
            f"model would have {k:,} coefficients, and the limit is {MOST_COLUMNS:,}. Round or "
            "merge levels, or use fewer terms."
        )
