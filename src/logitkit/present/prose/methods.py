"""A paragraph on how a model was fitted, to paste into a paper."""

from logitkit import __version__
from logitkit.base.options import Interval
from logitkit.base.words import join, plural
from logitkit.estimate.conditional import ConditionalModel
from logitkit.estimate.model import BinaryModel, Model
from logitkit.present.limits import can_profile
from logitkit.present.numbers import confidence
from logitkit.present.wording import named, rounded, value_of
from logitkit.stats.coefficients import aliased
from logitkit.stats.selection import selection_note
from logitkit.stats.separation import separated_terms, separation

MODELS = {"logit": "logistic", "probit": "probit", "cloglog": "complementary log-log"}
ESTIMATORS = {
    "ml": "maximum likelihood",
    "firth": "Firth's penalised likelihood (Firth 1993)",
    "flic": "Firth's penalised likelihood, with the intercept then refitted by maximum likelihood "
    "(FLIC; Puhr and others 2017)",
}
BASES = {
    "rcs": "a restricted cubic spline",
    "cr": "a natural cubic spline",
    "bs": "a B-spline",
    "poly": "a polynomial",
}
ALL = 10**6


def methods(
    fit: Model,
    *,
    model: str = "",
    estimator: str = "",
    ci: Interval | None = None,
    level: float = 0.95,
) -> str:
    """Every choice that bears on the numbers.

    Another family gives its `model`, as "the level of grade by a proportional-odds model", and
    its `estimator` if that is not plain maximum likelihood.
    """
    sentences = [
        f"We modelled {model or _binary(fit)}, fitted by "
        f"{estimator or ESTIMATORS[fit.options.method]}.",
        *_terms(fit),
        selection_note(fit),
        *_rows(fit),
        *_errors(fit),
        _intervals(fit, ci, level),
        "Predictive power is given as McFadden's, the OLS (Efron's) and Tjur's R², on the rows "
        f"fitted{', from the unpenalised likelihood' * (fit.options.method != 'ml')}.",
        f"The analysis used logitkit {__version__}.",
    ]
    return " ".join(filter(None, sentences))


def _binary(fit: Model) -> str:
    response, kind = fit.spec.response, f"{MODELS[fit.options.link]} regression"
    if response.levels:
        other, event = map(value_of, response.levels)
        return f"the probability that {named(response.name)} is {event}, not {other}, by {kind}"
    trials = named(fit.spec.roles.trials or "")
    return f"the events in {named(response.name)} out of the trials in {trials} by binomial {kind}"


def _terms(fit: Model) -> list[str]:
    spec, terms = fit.spec, []
    for term in spec.terms:
        node, width = term.predictors[0].expression, term.predictors[0].width
        if len(term.predictors) > 1:
            terms.append(f"the interaction of {join(named(p.name) for p in term.predictors)}")
        elif node.is_basis:
            terms.append(f"{BASES[node.value]} in {named(node.args[0].text)} ({width} df)")
        else:
            terms.append(named(term.name))
    bases = [
        f"{value_of(p.levels[p.reference])} for {named(p.name)}"
        for p in spec.predictors.values()
        if p.levels
    ]
    coding = "Factors were coded to sum to zero, and compared with " * (spec.coding == "effect")
    reference = "The reference level was " if len(bases) == 1 else "Reference levels were "
    constant = fit.constant if isinstance(fit, ConditionalModel) else []
    offset, matched = spec.roles.offset, join(map(named, constant), most=ALL)
    dropped = join((named(name) for name in aliased(fit) if name not in constant), most=ALL)
    return [
        f"The model included {join(terms, most=ALL)}." if terms else "It had no predictors.",
        "It had no intercept." * (isinstance(fit, BinaryModel) and not spec.formula.intercept),
        f"{coding or reference}{join(bases, most=ALL)}." * bool(bases),
        f"The linear predictor included {named(offset)} as an offset." if offset else "",
        f"We could not estimate what is constant within sets: {matched}." * bool(matched),
        f"For linear dependence on earlier columns, we left out {dropped}." * bool(dropped),
    ]


def _rows(fit: Model) -> list[str]:
    roles = fit.spec.roles
    used = plural(fit.n, "trial" if roles.trials else "observation")
    if len(fit.counts.outcomes) == 2:
        used += f" with {plural(fit.counts.outcomes[1], 'event')}"
    used += f", each row counted as often as {named(roles.freq)} says" if roles.freq else ""
    lost = f", after leaving out {plural(fit.n_dropped, 'row')} with missing values"
    # The other notes are on how a file was read, which is no part of an analysis.
    filters = [note for note in fit.counts.notes if note.startswith("Kept ")]
    return [f"We analysed {used}{lost * bool(fit.n_dropped)}.", *filters]


def _errors(fit: Model) -> list[str]:
    options, weights, said = fit.options, fit.spec.roles.weights, []
    if weights is not None:
        said.append(f"Rows were weighted by the sampling weights in {named(weights)}.")
    if fit.cluster is not None:
        said.append(
            f"Standard errors are sandwich estimates that allow for clustering by "
            f"{named(fit.cluster)}, with the factor G/(G - 1) for G clusters."
        )
    elif options.cov != "model":
        said.append(f"Standard errors are robust sandwich estimates ({options.cov}).")
    elif weights is not None:
        said.append("Standard errors are sandwich estimates, with the factor n/(n - 1).")
    if not fit.likelihood.is_canonical:
        said.append(f"The covariance uses the {options.information} information.")
    if options.dispersion == "williams":
        phi = rounded(fit.dispersion or 0.0)
        said.append(f"Overdispersion was allowed for by Williams's (1982) weights, with φ = {phi}.")
    elif options.dispersion is not None:
        statistic = "the deviance" if options.dispersion == "deviance" else "Pearson's chi-square"
        said.append(
            f"To allow for dispersion, variances were multiplied by {rounded(fit.scale)}, "
            f"{statistic} over its degrees of freedom."
        )
    return said


def _intervals(fit: Model, ci: Interval | None, level: float) -> str:
    is_profile = (ci or fit.default_interval) == "profile"
    likelihood = f"from the profile {'penalised ' * (fit.options.method != 'ml')}likelihood"
    said = f"The {confidence(level)} confidence intervals are "
    said += likelihood if is_profile else "Wald's"
    said += ", with no adjustment for multiple comparisons."
    if (kind := separation(fit).kind) == "none":
        return said
    terms = join(named(term.name) for term in separated_terms(fit)) or "the model"
    own = f"; infinite ones have limits {likelihood}" * (ci is None and can_profile(fit))
    return (
        f"{said} There was {'quasi-' * (kind == 'quasi')}complete separation by {terms}, so some "
        f"estimates are not finite{own}."
    )
