"""Small dense algebra on information matrices, optionally within a subspace."""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from logitkit.base.arrays import Array, Matrix, Vector

RANK_TOLERANCE = 1e-10
# Any larger, and its square overflows.
LARGEST_ROOT = 1e150


def invert(information: Matrix, free: Matrix | None = None) -> Matrix | None:
    """H⁻¹, or N (N'HN)⁻¹ N' for `free` directions N. None unless positive definite."""
    if free is not None:
        inner = invert(free.T @ information @ free)
        return None if inner is None else free @ inner @ free.T
    if not len(information):
        return information
    factor, failed = lapack.dpotrf(information, lower=True)
    if failed:
        return None
    root, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
    return np.dot(root.T, root) if np.abs(root).max() < LARGEST_ROOT else None


def solve(information: Matrix, score: Vector, free: Matrix | None = None) -> Vector | None:
    """`invert` times the score, for a fifth of the work."""
    if free is not None:
        inner = solve(free.T @ information @ free, score @ free)
        return None if inner is None else free @ inner
    if not len(information):
        return score
    factor, step, failed = lapack.dposv(information, score, lower=True)
    return step if not failed and factor.diagonal().min() * LARGEST_ROOT > 1 else None


def invert_each(stack: Array, most_inflation: float) -> tuple[Array, Array]:
    """The inverses of one or many information matrices, and their log determinants.

    Past `most_inflation`, the determinant is taken for 0 and the inverse is not to be used.
    """
    with np.errstate(all="ignore"):
        roots = np.sqrt(stack.diagonal(0, -2, -1))
        outer = roots[..., None] * roots[..., None, :]
        unit = stack / outer
        sign, log_det = np.linalg.slogdet(unit)
        is_usable = (sign > 0) & np.isfinite(log_det)
        if not is_usable.all():
            unit[~is_usable] = np.eye(stack.shape[-1])
        inverses = np.linalg.inv(unit)
        is_usable &= np.abs(inverses.diagonal(0, -2, -1)).max(axis=-1) < most_inflation
        is_usable &= roots.min(axis=-1) * LARGEST_ROOT > 1
        log_det = np.where(is_usable, log_det + 2 * np.log(roots).sum(axis=-1), -np.inf)
        return inverses / outer, log_det


def times(matrices: Array, vectors: Matrix) -> Matrix:
    """Each matrix of a stack times its own vector."""
    return (matrices @ vectors[:, :, None])[:, :, 0]


def inflation(
    information: Matrix, free: Matrix | None = None, inverse: Matrix | None = None
) -> float:
    """The largest variance inflation factor: a condition number that ignores units."""
    # A direction whose information cancels has lost digits that N'HN no longer shows.
    diagonal = information.diagonal() if free is None else information.diagonal() @ free**2
    if inverse is None:
        inverse = invert(information if free is None else free.T @ information @ free)
    return np.inf if inverse is None else float((inverse.diagonal() * diagonal).max(initial=1))


def null_space(constraints: Matrix) -> Matrix:
    """Directions N with C·N = 0. Coordinates that C does not involve stay unit vectors."""
    k = constraints.shape[1]
    sizes = np.abs(constraints).max(axis=1, initial=0)
    if not sizes.any():
        return np.eye(k)
    r, order = linalg.qr(constraints[sizes > 0] / sizes[sizes > 0, None], mode="r", pivoting=True)
    rank = int(np.count_nonzero(np.abs(r.diagonal()) > RANK_TOLERANCE))
    free = np.eye(k)[:, order[rank:]]
    free[order[:rank]] = -linalg.solve_triangular(r[:rank, :rank], r[:rank, rank:])
    return free[:, np.argsort(order[rank:])]


def product_without_dust(left: Matrix, right: Matrix, tolerance: float) -> Matrix:
    """left·right, with 0 wherever the terms of an entry cancel to within the tolerance."""
    product = left @ right
    product[np.abs(product) <= tolerance * (np.abs(left) @ np.abs(right))] = 0
    return product
