"""The few rows that span the same cone as many."""

import numpy as np

from logitkit.base.arrays import Mask, Matrix, Vector
from logitkit.solve.cone import REACHED, ROUNDING, Cone

STEPS_A_SWEEP = 10


def extreme_rays(rows: Matrix) -> Matrix:
    """The unit rows that are no non-negative combination of the others."""
    if len(rows) < 2:
        return rows
    # Rows near a separating plane are the likeliest to be extreme, so they go first.
    normal = Cone.of(rows).witness(-rows.sum(axis=0))
    waiting = rows if normal is None else rows[np.argsort(rows @ normal, kind="stable")]
    kept, waiting, step = waiting[:1], waiting[1:], 0
    while len(waiting):
        row, waiting, step = waiting[0], waiting[1:], step + 1
        if _shares(kept, row) is None:
            kept = np.vstack([kept, row])
        elif step % STEPS_A_SWEEP == 0 and len(waiting):
            # The rays that make up one inner row make up most others too.
            shares = _shares(kept, waiting[step * 7919 % len(waiting)])
            if shares is not None:
                waiting = waiting[~_inside(kept[shares > 0], waiting)]
    for j in reversed(range(len(kept))):
        others = np.delete(kept, j, axis=0)
        if len(others) and _shares(others, kept[j]) is not None:
            kept = others
    return kept


def _shares(rays: Matrix, row: Vector) -> Vector | None:
    """Several times quicker than a `Cone`, and safe here: a wrong answer only keeps a row."""
    from scipy.optimize import nnls

    try:
        shares = nnls(rays.T, row)[0]
    except RuntimeError:  # in doubt, a row is kept
        return None
    return shares if _is_reached(shares, rays, row) else None


def _inside(rays: Matrix, rows: Matrix) -> Mask:
    """Which rows are in the cone of some independent rays."""
    shares = rows @ np.linalg.pinv(rays)
    inside: Mask = shares.min(axis=1) >= 0
    inside[inside] = _is_reached(shares[inside], rays, rows[inside])
    return inside


def _is_reached(shares: Matrix, rays: Matrix, rows: Matrix) -> Mask:
    gaps = np.linalg.norm(shares @ rays - rows, axis=-1)
    return gaps < REACHED / 10 + ROUNDING * shares.sum(axis=-1)
