"""An HMM whose evidence is a normal density with a diagonal covariance."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exacthmm.core import HMM, Problem
from exacthmm.core.engine.chain import Chain, Matrix, Vector
from exacthmm.core.engine.recurrence import propagate
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.numbers.densities import Gaussian
from exacthmm.core.pooled import Pooled
from exacthmm.mistakes.mistake import mapped
from exacthmm.oracle.bounds import Bounds
from exacthmm.oracle.judging.families.instance import ArrayInstance, Number


class GaussianInstance(ArrayInstance):
    @property
    def smallest_weight(self) -> float:
        weights = np.append(self.arrays["initial"], self.arrays["transition"])
        return float(weights[weights > 0].min(initial=1))

    def chain(self, row: int, number: Number) -> Chain:
        start, transition, means, variances = (
            mapped(self.arrays[name].tolist(), number)
            for name in ("initial", "transition", "means", "variances")
        )
        moves, states = Matrix.from_rows(transition), range(len(start))
        if self.conventions.first_transition:
            start = propagate(SUM_PRODUCT, start, moves)
        densities = [*map(Gaussian(means, variances).density, states)]
        points = [*map(tuple, self.arrays["observations"].tolist())]
        evidence = {
            point: Vector([density(tuple(map(Fraction, point))) for density in densities])
            for point in set(points)
        }
        matrices, ones = Pooled.repeated(moves, len(points) - 1), [number(1)] * len(start)
        return Chain(Vector(start), matrices, Pooled(evidence, points), Vector(ones))

    def bounds(self, row: int) -> Bounds:
        """A log density is a sum over the dimensions, which so count as states do."""
        heights = -(math.log(2 * math.pi) + np.log(self.arrays["variances"])) / 2
        gain = self.case.steps * float(np.maximum(heights, 0).sum(axis=1).max())
        return self.conventions.bounds(
            self.case.steps, self.case.states + self.case.extent("d"), gain
        )

    @cached_property
    def problem(self) -> Problem:
        keys = self.document(0)
        observations = keys.pop("observations")
        return Problem.of(HMM(**keys).observe(observations))

    def document(self, row: int) -> dict[str, Any]:
        given = {name: array.tolist() for name, array in self.arrays.items()}
        return {
            "prior" if self.conventions.first_transition else "initial": given["initial"],
            "transition": given["transition"],
            "gaussian": {"mean": given["means"], "variance": given["variances"]},
            "stochastic": False,
            "observations": given["observations"],
        }

    @cached_property
    def _bits(self) -> int:
        spread = np.abs(self.arrays["observations"][:, None] - self.arrays["means"])
        with np.errstate(divide="ignore"):
            return int((2 * np.log2(spread) - np.log2(self.arrays["variances"])).max(initial=0))
