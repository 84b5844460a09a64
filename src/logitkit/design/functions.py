"""The functions that a formula may call. Nothing else runs."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from logitkit.base.arrays import Array, Matrix, Vector
from logitkit.rows.memory import MemoryRows, block_slices
from logitkit.rows.protocol import collect

_UFUNCS = """abs absolute fabs sign sqrt cbrt square reciprocal exp exp2 expm1 log log2 log10 log1p
sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh floor ceil trunc rint
deg2rad rad2deg radians degrees negative power minimum maximum hypot arctan2 logaddexp mod
add subtract multiply divide floor_divide heaviside"""

# name: (function, fewest arguments, most arguments)
ELEMENTWISE: dict[str, tuple[Callable[..., Any], int, int]] = {
    **{name: (f := getattr(np, name), f.nin, f.nin) for name in _UFUNCS.split()},
    "clip": (np.clip, 3, 3),
    "where": (lambda test, a, b: np.where(np.isnan(test), np.nan, np.where(test, a, b)), 3, 3),
    "round": (lambda x, digits=0.0: np.rint(x * 10.0**digits) / 10.0**digits, 1, 2),
}

# The options of each function that learns from the data, in the order of their positions.
LEARNING: dict[str, tuple[str, ...]] = {
    "center": (),
    "scale": ("center", "scale", "ddof"),
    "poly": ("degree", "raw"),
    "bs": (
        *("df", "knots", "degree", "include_intercept"),
        *("lower_bound", "upper_bound", "extrapolation"),
    ),
    "cr": ("df", "knots", "lower_bound", "upper_bound", "constraints", "extrapolation"),
    "rcs": ("knots",),
}
SPLINES = ("bs", "cr", "rcs")
BASES = ("poly", *SPLINES)

MOST_DEGREES = 20
MOST_KNOTS = 100
MOST_EXPANDED_ROWS = 100_000_000


def check_options(options: Mapping[str, Any]) -> None:
    """Raise ValueError for an option that would exhaust time or memory."""
    for name, value in options.items():
        most = MOST_DEGREES if name == "degree" else MOST_KNOTS
        values = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(item, int | float | str | None) for item in values):
            raise ValueError(f"{name} cannot be {value!r}")
        is_count = name in ("df", "degree") or (name == "knots" and values is not value)
        if is_count and value is not None and not (isinstance(value, int) and 0 <= value <= most):
            raise ValueError(f"{name} must be a whole number from 1 to {most}")
        if len(values) > most:
            raise ValueError(f"{name} can list at most {most} values")


def learn(name: str, x: Vector, counts: Vector | None, options: Mapping[str, Any]) -> Any:
    """The means, knots or other state of a transform, from `x` with each row repeated."""
    known = ~np.isnan(x)
    x, counts = x[known], None if counts is None else counts[known]
    if not len(x) or np.isinf(x).any():
        raise ValueError("its argument is infinite in some rows or missing in all")
    if name in ("center", "scale"):
        return _moments(x, counts, **{"scale": name == "scale", **options})
    if counts is not None:
        if counts.sum() > MOST_EXPANDED_ROWS:
            raise ValueError(
                f"it would learn from over {MOST_EXPANDED_ROWS:,} repeated rows; compute its "
                "columns yourself"
            )
        x = np.repeat(x, counts.astype(int))
    if name == "rcs":
        return {"knots": _harrell_knots(x, options.get("knots", 5))}
    if name == "poly" and len(np.unique(x)) <= options.get("degree", 1):
        raise ValueError("the degree must be less than the number of different values")
    state: dict[str, Any] = {}
    _formulaic(name)(_stand_in(name, x, options), **options, _state=state)
    if name == "cr" and options.get("constraints") == "center":
        free = transform(name, x, options, {**state, "constraints": None})
        state["constraints"] = free.mean(axis=0)[None]
    return state


def _stand_in(name: str, x: Vector, options: Mapping[str, Any]) -> Vector:
    """A few values that give a spline the knots of x: formulaic forms a basis as it learns."""
    df = options.get("df") or 0
    if name == "bs" and options.keys() <= {"df", "knots", "degree", "include_intercept"}:
        inner = df - options.get("degree", 3) - bool(options.get("include_intercept"))
    elif name == "cr" and options.keys() <= {"df", "knots", "constraints"}:
        x, inner = np.unique(x), df - 2 + (options.get("constraints") is not None)
    else:
        return x
    return np.quantile(x, np.linspace(0, 1, max(inner, 0) + 2))


def transform(name: str, x: Vector, options: Mapping[str, Any], state: Any) -> Array:
    """The transform's column or columns, nan where `x` is not finite."""
    if name in ("center", "scale"):
        return (x - state["center"]) / state["scale"]
    if name == "bs" and options.get("extrapolation", "raise") == "raise":
        low, high = state["lower_bound"], state["upper_bound"]
        if (outside := (x < low) | (x > high)).any():
            raise ValueError(
                f"{x[outside][0]:g} is outside its range, {low:g} to {high:g}. Use rcs(), which "
                "goes on as a straight line, or give lower_bound and upper_bound"
            )
    # In blocks, the many temporaries of these formulas stay in cache.
    blocks = MemoryRows[slice](block_slices(len(x), 1), len(x))
    return collect(blocks, lambda rows: _basis(name, x[rows], options, state))


def _basis(name: str, x: Vector, options: Mapping[str, Any], state: Any) -> Matrix:
    known = np.isfinite(x)
    # The stand-in gives the number of columns where no row is known.
    values = np.append(x[known], state.get("lower_bound", 0.0))
    with np.errstate(all="ignore"):
        if name == "rcs":
            return _restricted_cubic(x, np.array(state["knots"]))
        result = _formulaic(name)(values, **options, _state=dict(state))
    result = getattr(result, "__wrapped__", result)
    columns = np.column_stack(list(result.values())) if isinstance(result, dict) else result
    if known.all():
        return columns[:-1]
    basis = np.full((len(x), columns.shape[1]), np.nan)
    basis[known] = columns[:-1]
    return basis


def _formulaic(name: str) -> Any:
    from formulaic.transforms import TRANSFORMS

    return TRANSFORMS[name]


def _moments(
    x: Vector, counts: Vector | None, center: Any = True, scale: Any = True, ddof: float = 1
) -> dict[str, float]:
    if center is True:
        center = np.average(x, weights=counts)
    if scale is True:
        n = len(x) if counts is None else counts.sum()
        scale = np.sqrt(np.average((x - center) ** 2, weights=counts) * n / max(n - ddof, 1))
    # A constant stays a constant, to be reported as aliased.
    return {"center": float(center), "scale": float(scale) or 1.0}


def _harrell_knots(x: Vector, knots: Any) -> list[float]:
    """Evenly spaced quantiles (Harrell 2015, Regression Modeling Strategies, section 2.4.6)."""
    if isinstance(knots, int):
        if knots < 3:
            raise ValueError("it needs 3 or more knots")
        knots = _quantile_knots(np.sort(x), knots)
    distinct = sorted({float(knot) for knot in knots})
    if len(distinct) < 3:
        raise ValueError("there are too few different values for 3 knots; use C() or a plain term")
    return distinct


def _quantile_knots(x: Vector, count: int) -> Vector:
    values, ties = np.unique(x, return_counts=True)
    if len(values) - 2 <= count:
        return values[1:-1]
    outer = 0.1 if count == 3 else 0.05 if count <= 6 else 0.025
    # As in R's rms, a pile of 5% or more at an end gets its knot at the next value inward.
    piled = ties >= 0.05 * len(x)
    low, high = piled[[0, -1]] & ~piled[1:-1].any()
    ends = values[[1, -2]][[low, high]]
    x = x[(x > (values[1] if low else -np.inf)) & (x < (values[-2] if high else np.inf))]
    count -= len(ends)
    knots = np.quantile(x, np.linspace(outer if count > 2 else 0.5, 1 - outer, count))
    if 5 <= len(x) < 100 and count > 1:
        knots[[0, -1]] = np.where([low, high], knots[[0, -1]], x[[4, -5]])
    return np.concatenate([knots, ends])


def _restricted_cubic(x: Vector, knots: Vector) -> Matrix:
    """x, then one column for each knot but the last two; linear beyond the outer knots."""
    excess = np.maximum(x[:, None] - knots, 0)
    cubes = excess * excess * excess / (knots[-1] - knots[0]) ** 2
    share = (knots[-1] - knots[:-2]) / (knots[-1] - knots[-2])
    curves = cubes[:, :-2] - cubes[:, -2:-1] * share + cubes[:, -1:] * (share - 1)
    return np.column_stack([x, curves])
