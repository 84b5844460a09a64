"""Working on many points at once, in runs of rows short enough to stay in cache."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from logitkit.base.arrays import Matrix
from logitkit.rows.block import Block
from logitkit.rows.protocol import Result, add

# Rows times points: so many linear predictors stay in the core's own cache.
CELLS_A_TILE = 32_768


def tiles(block: Block, count: int) -> Iterator[Block]:
    """Runs of a binary block's rows that broadcast against `count` linear predictors a row."""
    size = max(CELLS_A_TILE // count, 1)
    trials, offset = (None if a is None else a[:, None] for a in (block.trials, block.offset))
    upright = replace(block, y=block.y[:, None], trials=trials, offset=offset)
    if len(block) <= size:
        return iter([upright])
    return (upright.take(slice(start, start + size)) for start in range(0, len(block), size))


def over_tiles(block: Block, kernel: Callable[..., Result], thetas: Matrix, *args: Any) -> Result:
    """A binary kernel's sum at each column of `thetas`, however wild some of them are."""
    with np.errstate(all="ignore"):
        return reduce(add, (kernel(tile, thetas, *args) for tile in tiles(block, thetas.shape[1])))
