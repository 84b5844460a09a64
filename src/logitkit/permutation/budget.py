"""The limit on an enumeration. It counts work, not time, so a refusal is the same on every run."""

from dataclasses import dataclass

import numpy as np

from logitkit.base.arrays import Integers

# Work is counted in vectors of partial sums: a fixed cost, and one more for each statistic.
MOST_WORK = 600_000_000
COST_A_VECTOR = 4
# A statistic that had to be rounded takes a sort of its own.
COST_OF_ROUNDING = 8
COST_A_STEP = 8_000
MOST_BYTES = 600_000_000
BYTES_AN_EDGE = 12


class TooLargeError(Exception):
    """The enumeration would pass its budget."""


@dataclass
class Budget:
    """Ask before doing the work. `slack` has an entry for each statistic (see `Lattice`)."""

    work: float = 0
    edges: int = 0

    def spend(self, vectors: float, slack: Integers) -> None:
        self.expect(vectors, slack)
        self.work += vectors * _cost(slack) + COST_A_STEP

    def expect(self, vectors: float, slack: Integers, steps: int = 1) -> None:
        """Refuse now what is bound to pass the budget later."""
        if self.work + vectors * _cost(slack) + steps * COST_A_STEP > MOST_WORK:
            raise TooLargeError

    def hold(self, vectors: float, slack: Integers, beside: int = 0) -> None:
        """Room to form and sort so many vectors, beside some finished ones and the network."""
        numbers = vectors * (2 * len(slack) + 9) + beside * 2 * (len(slack) + 2)
        if 8 * numbers + BYTES_AN_EDGE * self.edges > MOST_BYTES:
            raise TooLargeError

    def keep(self, edges: int) -> None:
        self.edges += edges


def _cost(slack: Integers) -> int:
    return COST_A_VECTOR + len(slack) + COST_OF_ROUNDING * int(np.count_nonzero(slack))
