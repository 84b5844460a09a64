"""What the solver and the statistics may ask of a family of models.

`theta` is the vector of k parameters in working coordinates. A method whose first argument is a
block is a kernel.
"""

from typing import NamedTuple, Protocol

from logitkit.base.arrays import Mask, Matrix, Vector
from logitkit.rows.block import Block
from logitkit.rows.kronecker import KroneckerMatrix
from logitkit.rows.matrix import DesignMatrix
from logitkit.rows.protocol import Rows

# The offset that makes an outcome certain. It is finite so that 0 times it is 0.
CERTAIN = 1e100


class Totals(NamedTuple):
    """At many points, `loglik` and `information` gain a first axis, and `score` a last one."""

    loglik: float
    score: Vector
    information: Matrix
    """Observed: minus the Hessian."""
    extremity: float
    """An upper bound on step_ratio² over the Newton decrement; inf where none is known."""


class SignedRows(NamedTuple):
    """Rows a = sign·x, k wide. A direction d separates if every a'd >= 0 and some a'd > 0."""

    x: DesignMatrix | KroneckerMatrix
    sign: Vector


class Likelihood(Protocol):
    @property
    def is_canonical(self) -> bool:
        """Whether the expected information equals the observed."""

    def expand(self, by_column: Matrix) -> Matrix:
        """The linear map of the parameters that a linear map of design columns brings about."""

    def start(self, rows: Rows[Block]) -> Vector:
        """Parameters with every slope 0, at or near the null model's estimate."""

    def score(self, block: Block, theta: Vector) -> Vector: ...

    def totals(self, block: Block, theta: Vector) -> Totals: ...

    def expected_information(self, block: Block, theta: Vector) -> Matrix: ...

    def row_scores(self, block: Block, theta: Vector) -> SignedRows:
        """Each row's weighted score, as a multiple of a row of a matrix."""

    def outcomes(self, block: Block) -> Matrix:
        """For each row, the number of trials at each level of the response."""

    def signed_rows(self, block: Block) -> SignedRows: ...

    def step_ratios(self, block: Block, theta: Vector, step: Vector) -> Vector:
        """For each signed row, the share of its score that a Newton step removes, to first order.

        It is nan where the score has underflowed. If all are below 1, nothing separates.
        """

    def limiting(self, block: Block, moved: Mask) -> Block:
        """The block with offsets that put these signed rows at infinity."""

    def certain(self, block: Block) -> Mask:
        """The rows of a limiting block whose outcome is predicted perfectly."""


class Predictive(Likelihood, Protocol):
    """A family that gives each level of the response a probability."""

    def probabilities(self, block: Block, theta: Vector) -> Matrix:
        """Rows by levels. It reads only the block's `x` and `offset`."""

    def probability_gradient(self, block: Block, theta: Vector, w: Vector) -> Matrix:
        """Levels by k: the gradient in theta of w'probabilities."""
