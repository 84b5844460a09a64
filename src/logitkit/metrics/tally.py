"""Outcomes counted at each distinct score: the one sort that every rank measure needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logitkit.base.arrays import Integers, Selection, Vector
from logitkit.likelihoods.links import Link


@dataclass(frozen=True, eq=False)
class Tally:
    """The weight of `events` and of `others` at each distinct score, in rising order."""

    score: Vector
    events: Vector
    others: Vector
    link: Link | None = None
    """Turns a score into a probability. Without one, the scores are probabilities."""

    @cached_property
    def p(self) -> Vector:
        return self.score if self.link is None else self.link.cdf(self.score)

    @cached_property
    def q(self) -> Vector:
        """1 - p, with all its digits."""
        return 1 - self.score if self.link is None else self.link.survival(self.score)

    @cached_property
    def mass(self) -> Vector:
        return self.events + self.others

    def take(self, rows: Selection) -> "Tally":
        return replace(
            self, score=self.score[rows], events=self.events[rows], others=self.others[rows]
        )

    def locate(self, score: Vector) -> Integers:
        """Where each of the scores that were counted went."""
        return np.searchsorted(self.score, score, side="right") - 1


def count_outcomes(
    score: Vector,
    events: Vector,
    mass: Vector | None = None,
    *,
    link: Link | None = None,
    blur: float = 0.0,
) -> Tally:
    """Each row has weight `mass`, of which `events` are events; with no `mass`, it is one trial.

    Scores no more than `blur` apart are tied.
    """
    if mass is None:
        # Sorting each outcome's scores and merging the two runs is far quicker than an argsort.
        is_event = events > 0
        runs = np.append(score.compress(~is_event), score.compress(is_event))
        n_others = len(score) - np.count_nonzero(is_event)
        runs[:n_others].sort()
        runs[n_others:].sort()
        order = np.argsort(runs, kind="stable")
        ranked, hits = runs.take(order), (order >= n_others).astype(float)
        misses = 1 - hits
    else:
        order = np.argsort(score)
        ranked, hits, misses = (part.take(order) for part in (score, events, mass - events))
    return count_ranked(ranked, hits, misses, link=link, blur=blur)


def count_ranked(
    ranked: Vector, hits: Vector, misses: Vector, *, link: Link | None = None, blur: float = 0.0
) -> Tally:
    """For scores that are in rising order already."""
    is_new = np.append(True, ranked[1:] > ranked[:-1] + blur)
    if is_new.all():
        return Tally(ranked, hits, misses, link)
    tie = is_new.cumsum() - 1
    hits, misses = (np.asarray(np.bincount(tie, part), dtype=float) for part in (hits, misses))
    return Tally(ranked[is_new], hits, misses, link)
