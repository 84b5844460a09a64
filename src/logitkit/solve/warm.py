"""A start for many rows: fit a thin sample, then close in without forming the information."""

from dataclasses import dataclass

from logitkit.base.arrays import Matrix, Vector
from logitkit.rows.block import Block
from logitkit.rows.memory import MemoryRows, block_slices
from logitkit.rows.protocol import Rows
from logitkit.solve.newton import TOLERANCE, LogLikelihood, Solution, approach, maximise

# Prime, so that rows which repeat with a period of 2, 4 or 10 are all represented.
STRIDE = 17
FEWEST_ROWS = 20_000
FEWEST_ROWS_A_PARAMETER = 30
LARGEST_SAMPLE = 250_000
# Where scores alone converge fast, every direction is well filled, so a point this near has the
# same standard errors to seven digits.
WARM_TOLERANCE = 1e-10
# So has one whose decrement is this share of the log-likelihood, for each parameter.
LOOSEST = 3e-14
# For each parameter. The sampling error has a decrement of 1 for each, and the last step is taken.
SAMPLE_TOLERANCE = 0.5
SAMPLE_STEPS = 12


@dataclass(frozen=True, eq=False)
class Start:
    theta: Vector
    tolerance: float = TOLERANCE
    is_warm: bool = False

    @property
    def is_near(self) -> bool:
        """Whether scores alone closed in on a maximum."""
        return self.tolerance > TOLERANCE


def thin(rows: Rows[Block], width: int) -> MemoryRows[Block] | None:
    """Evenly spaced rows, or None where there are too few to gain by it."""
    if rows.n < max(FEWEST_ROWS, STRIDE * FEWEST_ROWS_A_PARAMETER * width):
        return None
    stride = STRIDE * (1 + rows.n // (STRIDE * LARGEST_SAMPLE))
    whole = Block.stack(rows.each(_every, stride))
    n = len(whole)
    # Two blocks keep two cores busy, where there are enough rows to be worth it.
    cuts = block_slices(n, len(whole.x.columns), whole.x.width - len(whole.x.columns))
    cuts = [slice(n // 2), slice(n // 2, n)] if len(cuts) == 1 and n > FEWEST_ROWS / 2 else cuts
    return MemoryRows([whole.take(cut) for cut in cuts], n)


def _every(block: Block, stride: int) -> Block:
    """Counted from the first row of all, so that how rows are cut into blocks changes nothing."""
    start = 0 if block.frame is None else block.frame.start
    return block.take(slice(-start % stride, None, stride))


def warm_start(objective: LogLikelihood, sample: Rows[Block] | None, free: Matrix | None) -> Start:
    """The answer never depends on the sample: one that misleads only costs time."""
    likelihood = objective.likelihood
    if sample is not None:
        pilot = _fit_sample(LogLikelihood(likelihood, sample), free)
        if pilot.converged:
            scale = objective.rows.n / sample.n
            loss = -pilot.totals.loglik * scale
            theta, tolerance = approach(
                objective,
                pilot.theta + pilot.step,
                pilot.inverse / scale,
                tolerance=WARM_TOLERANCE,
                loosest=LOOSEST * loss * len(pilot.theta),
                # Promising more than half of the whole log-likelihood betrays a missed outlier.
                farthest=loss,
            )
            if theta is not None:
                return Start(theta, tolerance or TOLERANCE, is_warm=True)
    return Start(likelihood.start(objective.rows))


class _Unproved(LogLikelihood):
    """A sample's fit is only a start, so nothing about it needs proof."""

    def is_settled(self, theta: Vector, step: Vector) -> bool:
        return True


def _fit_sample(objective: LogLikelihood, free: Matrix | None) -> Solution:
    likelihood, rows = objective.likelihood, objective.rows
    theta = likelihood.start(rows)
    if (smaller := thin(rows, len(theta))) is not None:
        pilot = _fit_sample(LogLikelihood(likelihood, smaller), free)
        theta = pilot.theta + pilot.step if pilot.converged else theta
    return maximise(
        _Unproved(likelihood, rows),
        theta,
        free,
        tolerance=SAMPLE_TOLERANCE * len(theta),
        most_steps=SAMPLE_STEPS,
    )
