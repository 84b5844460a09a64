"""A contingency table's results as plain data."""

from collections.abc import Callable
from typing import Any

from logitkit.base.errors import LogitkitError
from logitkit.base.options import check_level
from logitkit.present.crosstab import suits
from logitkit.present.export import plain
from logitkit.tables import cells
from logitkit.tables.agreement import kappa, symmetry
from logitkit.tables.fisher import check_seed, fisher
from logitkit.tables.independence import tests, trend
from logitkit.tables.measures import measures
from logitkit.tables.risks import risks
from logitkit.tables.stratified import cmh, common_odds_ratio
from logitkit.tables.table import Axis, Contingency


def to_dict(
    table: Contingency,
    *,
    event: object = None,
    exposed: object = None,
    paired: bool | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> dict[str, Any]:
    """The summary's numbers, ready for JSON: ±inf is "inf" or "-inf", and nan is None.

    Each analysis is under its method's name, and is None where the summary has none. Every ratio is
    of `event`, for `exposed` against the other row. The options are those of `summary`.
    """
    check_level(level)
    check_seed(seed)
    turned, notes = suits.compared(table, event, exposed), list(table.notes)

    def part(applies: bool, compute: Callable[[], Any]) -> Any:
        try:
            return compute() if applies else None
        except LogitkitError as refusal:
            notes.append(str(refusal))
            return None

    def exact_test() -> dict[str, Any]:
        result = fisher(turned or table, level=level, seed=seed)
        return {"method": "Monte Carlo" if "draws" in result else "exact", **result}

    is_paired, has_strata = suits.is_paired(table, paired), table.strata is not None
    slope = trend(table, event) if suits.has_trend(table, event) else None
    weights = suits.kappa_weights(table)
    result = {
        "row": _axis(table.row),
        "col": _axis(table.col),
        "strata": table.strata and _axis(table.strata) | {"counts": table.layers.astype(int)},
        "n": table.n,
        "n_dropped": table.n_dropped,
        "missing": table.gaps,
        "event": turned and turned.col.levels[0],
        "exposed": turned and turned.row.levels[0],
        "level": level,
        "counts": cells.counts(table),
        "expected": cells.expected(table),
        "residuals": cells.residuals(table),
        "tests": part(True, lambda: tests(table)),
        "fisher": part(suits.is_testable(table) and suits.needs_exact_test(table), exact_test),
        "measures": part(suits.is_testable(table), lambda: measures(table, level=level)),
        "risks": turned and risks(table, event, exposed, level=level),
        "trend": None if slope is None else {"of": slope.name, **slope},
        "kappa": part(is_paired, lambda: kappa(table, level=level)),
        "weighted_kappa": part(
            is_paired and bool(weights),
            lambda: {w: kappa(table, w, level=level) for w in weights},
        ),
        "symmetry": part(is_paired, lambda: symmetry(table)),
        "cmh": part(has_strata, lambda: cmh(table)),
        "common_odds_ratio": part(
            has_strata and turned is not None,
            lambda: common_odds_ratio(turned or table, level=level),
        ),
    }
    return plain(result | {"notes": notes})


def _axis(axis: Axis) -> dict[str, Any]:
    return {"name": axis.name, "levels": axis.levels}
