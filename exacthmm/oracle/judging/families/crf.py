"""A linear-chain CRF is a trellis whose weights are e to the scores.

The log-likelihood's derivative by a score is how often the tags use it, less how often paths do
on average.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from exacthmm.core.engine.chain import Chain, Matrix, Path, Vector
from exacthmm.core.pooled import Pooled
from exacthmm.oracle.bounds import Bounds
from exacthmm.oracle.cases.arrays.crf import SCORES
from exacthmm.oracle.judging.families.instance import (
    ArrayInstance,
    Derivative,
    Number,
    Posteriors,
    largest,
    weights_of,
)


class CrfInstance(ArrayInstance):
    def kept(self, row: int) -> Any:
        return self.arrays["mask"][row]

    def given_path(self, row: int) -> Path:
        return [*map(int, self.arrays["tags"][row, self.kept(row)])]

    def chain(self, row: int, number: Number) -> Chain:
        emissions, transitions, start, end = self._scores(row)
        edges = np.argwhere(transitions > -np.inf).T
        weights = weights_of(transitions[tuple(edges)], number)
        moves = Matrix.from_edges(len(start), zip(*edges.tolist(), weights, strict=True))
        return Chain(
            Vector(weights_of(start, number)),
            Pooled.repeated(moves, len(emissions) - 1),
            Pooled.of(Vector(weights_of(step, number)) for step in emissions),
            Vector(weights_of(end, number)),
        )

    def bounds(self, row: int) -> Bounds:
        emissions, transitions, start, end = self._scores(row)
        steps = len(emissions)
        gain = largest(emissions, 1).sum() + (steps - 1) * largest(transitions)
        gain += largest(start) + largest(end)
        return self.conventions.bounds(steps, len(start), float(gain))

    def gradient(self, posteriors: Posteriors) -> list[Derivative]:
        emissions, transitions, start, end = (np.zeros(self.arrays[n].shape) for n in SCORES)
        for row, tags in enumerate(self.received.tags):
            surplus = np.eye(len(start))[tags] - posteriors(row, "smoothed")
            emissions[row, self.kept(row)] = surplus
            start += surplus[0]
            end += surplus[-1]
            if len(tags) > 1:
                self.add_at(transitions, (tags[:-1], tags[1:]), 1)
                transitions -= posteriors(row, "pairwise").sum(axis=0)
        lengths = self.case.lengths
        return [
            Derivative("emissions", emissions),
            Derivative("transitions", self.conventions.oriented(transitions), lengths),
            Derivative("start", start, [1] * len(lengths)),
            Derivative("end", end, [1] * len(lengths)),
        ]

    def misreadings(self) -> Iterator[tuple[str, ArrayInstance]]:
        yield from super().misreadings()
        mask = self.arrays["mask"]
        counted = np.arange(mask.shape[1]) < mask.sum(axis=1, keepdims=True)
        for name, wrong in (("padding-counted", np.ones_like(mask)), ("mask-as-length", counted)):
            yield name, CrfInstance(self.received.having(mask=wrong), self.conventions)

    def document(self, row: int) -> dict[str, Any]:
        emissions, transitions, start, end = (each.tolist() for each in self._scores(row))
        return {
            "scale": "ln",
            "layers": [list(range(len(start)))] * len(emissions),
            "initial": start,
            "edges": [transitions] * (len(emissions) - 1),
            "evidence": emissions,
            "final": end,
        }

    def _scores(self, row: int) -> list[Any]:
        shared = (self.arrays[name] for name in SCORES[1:])
        return [self.arrays["emissions"][row, self.kept(row)], *shared]
