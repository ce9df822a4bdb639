"""The right answers for one trellis, from certified balls, rounded once to doubles."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain as concatenated
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exacthmm.core import Problem, Query, Trellis
from exacthmm.core.engine import path_weights, sums
from exacthmm.core.engine.arithmetic import INTEGERS, balls
from exacthmm.core.engine.chain import Path
from exacthmm.core.engine.recurrence import zero_evidence
from exacthmm.core.numbers.precision import working_precision
from exacthmm.oracle.bounds import Bounds
from exacthmm.quantities import QUANTITIES

Array = NDArray[np.float64]

# Nothing cancels, so a ball loses only about log2(steps) of these bits.
_PRECISION = 128
_BALLS = balls(_PRECISION)


class Reference:
    """Computes each answer when it is first needed. Logarithms are natural."""

    def __init__(self, run: Trellis, bounds: Bounds) -> None:
        self.run = run
        self.bounds = bounds
        self._tables: dict[str, Array] = {}

    @cached_property
    def log_likelihood(self) -> float:
        with working_precision(_PRECISION):
            return _log(sums.likelihood(_BALLS, self.run.lifted(_BALLS)))

    @property
    def log_prefix(self) -> float:
        """The log-likelihood without the end weights."""
        return float(np.logaddexp.reduce(self.table("forward")[-1]))

    @property
    def is_possible(self) -> bool:
        return self.log_likelihood > -math.inf

    @property
    def possible_steps(self) -> int:
        """On zero evidence, how many steps some path still reaches."""
        error = zero_evidence(self.run.chain)
        return error.step - (not error.at_end)

    @cached_property
    def best_path(self) -> Path:
        return self.run.best_path()

    @cached_property
    def best_score(self) -> float:
        return self.score(self.best_path) if self.is_possible else -math.inf

    def score(self, path: Path) -> float:
        """log P(z, y)."""
        with working_precision(_PRECISION):
            return _log(path_weights.path_probability(_BALLS, self.run.lifted(_BALLS), path))

    def gap(self, path: Path, rival: Path) -> float:
        """The distance between two log weights, which is 0 only for an exact tie."""
        chain = self.run.lifted(INTEGERS)
        weight, other = (path_weights.path_weight(chain, each) for each in (path, rival))
        if weight == other or not weight:
            return 0.0 if weight == other else math.inf
        with working_precision(_PRECISION):
            gap = float((arb(abs(other - weight)) / min(weight, other)).log1p())
        return max(gap, math.ulp(0))

    def table(self, name: str) -> Array:
        """Posteriors, or the logarithms of any other table."""
        if name not in self._tables:
            quantity, states = QUANTITIES[name], self.bounds.states
            steps = len(quantity.steps(Problem((self.run,)), Query()))
            assert quantity.rows is not None
            with working_precision(_PRECISION):
                rows = quantity.rows(_BALLS, self.run.lifted(_BALLS), range(steps)) if steps else ()
                values = _array(rows, float if quantity.is_posterior else _log)
            self._tables[name] = values.reshape(steps, *[states] * len(quantity.axes[1:]))
        return self._tables[name]


def reestimated(problem: Problem) -> list[tuple[Array, Array]]:
    """The start vector, transitions and emissions after one step, each with its rows' visits."""
    learner = problem.learner()
    with working_precision(_PRECISION):
        counts = learner.expected_counts(_BALLS, learner.start)
        model = learner.maximize(_BALLS, learner.start, counts)
        return [
            (_array(rows).reshape(len(rows), -1), _array([map(sum, uses)]))
            for rows, uses in zip(_parts(model), _parts(counts.uses), strict=True)
        ]


def _parts(parameters: Any) -> list[Sequence[Sequence[Any]]]:
    return [[parameters.initial], parameters.transition, parameters.emission]


def _array(rows: Iterable[Iterable[Any]], convert: Callable[[Any], float] = float) -> Array:
    return np.fromiter(map(convert, concatenated.from_iterable(rows)), np.float64)


def _log(ball: arb) -> float:
    return -math.inf if ball.is_zero() else float(ball.log())
