"""Sentences on what is amiss in a fit, each with what to do."""

from collections.abc import Callable

import pandas as pd

from logitkit.base.words import in_formula, join, plural, quote, quotes
from logitkit.data.cells import is_number
from logitkit.estimate.blocks import repeats
from logitkit.estimate.model import BinaryModel, Model, remember
from logitkit.present.numbers import percent
from logitkit.rows.block import Block
from logitkit.stats.coefficients import aliased
from logitkit.stats.separation import EmptyCell, empty_cells, separated_terms, separation

# Below ten outcomes a slope, estimates tend to be too large (Peduzzi and others 1996).
FEWEST_EVENTS_A_SLOPE = 10
MANY_DROPPED = 0.1
MOST_NUMERALS = 10
# With fewer, the sandwich is noticeably too small (Cameron and Miller 2015).
FEWEST_CLUSTERS = 50


def cautions(fit: Model) -> list[str]:
    found = (
        numbers_as_text(fit),
        separation_caution(fit),
        aliasing_caution(fit),
        _few_events(fit),
        _few_clusters(fit),
        many_dropped(fit),
    )
    return [sentence for sentence in found if sentence]


def numbers_as_text(fit: Model) -> str | None:
    for predictor in fit.spec.predictors.values():
        name, levels = predictor.name, predictor.levels or ()
        is_many = predictor.expression.kind == "column" and len(levels) > MOST_NUMERALS
        if is_many and all(isinstance(level, str) and is_number(level) for level in levels):
            return (
                f"{quote(name)} holds numbers as text, so it is a factor of {len(levels):,} "
                f"levels. If it is a quantity, convert it; if not, write C({in_formula(name)})."
            )
    return None


def separation_caution(fit: Model) -> str | None:
    if fit.solution.limit is None:
        return None
    if fit.why_no_likelihood_tests:
        return f"{_separation_found(fit)} Merge sparse levels or drop a term."
    others = ""
    if isinstance(fit, BinaryModel):
        others = '; or fit with Firth\'s penalty (method="firth") or by exact inference (lk.exact)'
    elif fit.strata:
        others = "; or use exact inference (lk.exact, with the same strata)"
    return (
        f"{_separation_found(fit)} Merge sparse levels; use likelihood-ratio tests and profile "
        f'limits (ci="profile"), which stay valid{others}.'
    )


@remember
def _separation_found(fit: Model) -> str:
    verdict = separation(fit)
    kind = "Complete" if verdict.kind == "complete" else "Quasi-complete"
    terms = quotes(term.name for term in separated_terms(fit)) or "the model"
    names = join(map(_coefficient, verdict.coefficients))
    verb = "has" if len(verdict.coefficients) == 1 else "have"
    perfect = f"{verdict.n_rows:,} of {plural(fit.n, 'outcome')} can be predicted perfectly, so "
    cells = join((_cell(fit, cell) for cell in empty_cells(fit)), most=3)
    return (
        f"{kind} separation by {terms}: {perfect if verdict.n_rows else ''}{names} {verb} no "
        f"finite estimate.{f' The data have {cells}.' if cells else ''}"
    )


def _coefficient(name: object) -> str:
    return f"{quote(name[1])} for {quote(name[0])}" if isinstance(name, tuple) else quote(name)


def _cell(fit: Model, cell: EmptyCell) -> str:
    where = " and ".join(f"{quote(name)} is {quote(level)}" for name, level in cell.where.items())
    return f"no {_outcome(fit, cell.outcome)} among the {cell.n:,} where {where}"


def _outcome(fit: Model, code: int) -> str:
    response = fit.spec.response
    if not response.levels:
        return "events" if code else "non-events"
    return f"rows with {quote(response.name)} = {quote(response.levels[code])}"


def aliasing_caution(fit: Model) -> str | None:
    names = aliased(fit)
    if not names:
        return None
    uncentred = any(name.startswith("cr(") and "constraints" not in name for name in names)
    return (
        f"Not estimated: {quotes(names)}. {'It is' if len(names) == 1 else 'Each is'} constant, "
        "or a linear combination of earlier columns, so it adds nothing. "
        + ('Give cr() constraints="center".' if uncentred else "Drop or reorder terms to choose.")
    )


def _few_events(fit: Model) -> str | None:
    outcomes, slopes = fit.counts.outcomes, len(fit.slopes(*fit.spec.terms))
    fewest = min(outcomes)
    is_covered = fit.solution.limit is not None or fit.options.method != "ml"
    if len(outcomes) > 2 or is_covered or fewest >= FEWEST_EVENTS_A_SLOPE * slopes:
        return None
    remedies = ["fewer terms"]
    if not fit.why_no_likelihood_tests:
        remedies += ['profile limits (ci="profile")'] + ['method="firth"'] * isinstance(
            fit, BinaryModel
        )
    return (
        f"There are only {fewest:,} {_outcome(fit, outcomes.index(fewest))} for "
        f"{plural(slopes, 'slope')}, so estimates may be too large and Wald limits unreliable. "
        f"Use {join(remedies, 'or')}."
    )


def _few_clusters(fit: Model) -> str | None:
    if fit.cluster is None or not _can_ask(fit, _count_clusters):
        return None
    if _count_clusters(fit) >= FEWEST_CLUSTERS:
        return None
    return (
        f"With only {_count_clusters(fit)} clusters of {quote(fit.cluster)}, standard errors tend "
        "to be too small and p-values too low, above all for what is constant within clusters. "
        "Treat borderline results as uncertain."
    )


@remember
def _count_clusters(fit: Model) -> int:
    """Exact while they are few."""
    return min(len(set().union(*fit.sample.compact.each(_some_clusters))), FEWEST_CLUSTERS)


def _some_clusters(block: Block) -> set[int]:
    assert block.group is not None
    return set(pd.unique(block.group)[:FEWEST_CLUSTERS].tolist())


def many_dropped(fit: Model) -> str | None:
    counts = fit.counts
    # What is left out is counted in rows, and `n` in trials.
    is_grouped = counts.n_dropped and fit.spec.roles.trials and _can_ask(fit, _count_rows)
    lost = counts.n_dropped / (counts.n_dropped + (_count_rows(fit) if is_grouped else fit.n))
    if lost < MANY_DROPPED:
        return None
    worst = max(counts.gaps, key=lambda name: counts.gaps[name])
    return (
        f"{percent(lost)} of rows were left out, most for lack of {quote(worst)}. If they differ "
        "from the rest, the estimates are biased: compare with a fit without it, or impute it."
    )


@remember
def _count_rows(fit: Model) -> int:
    return round(fit.sample.rows.sum(_copies))


def _copies(block: Block) -> float:
    return float(repeats(block).sum())


def _can_ask(fit: Model, statistic: Callable[[Model], int]) -> bool:
    """A loaded model knows only what was saved with it."""
    return fit.held is not None or statistic.__name__ in fit.remembered
