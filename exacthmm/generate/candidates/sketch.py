"""A draft's tables in whole numbers: the one recurrence, without the cost of names or fractions."""

from functools import cached_property
from typing import Any

from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import INTEGERS
from exacthmm.core.engine.chain import Matrix
from exacthmm.core.engine.recurrence import Column, propagate, sweep, weigh
from exacthmm.core.engine.semirings import MAX_PRODUCT, SUM_PRODUCT, Semiring
from exacthmm.core.models.learning import Parameters
from exacthmm.core.models.run import Run
from exacthmm.core.problem import Problem
from exacthmm.generate.candidates.drafts import Draft


class Sketch:
    """The tables of a draft's first sequence, each column up to a factor, made on demand."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        shape, start = draft.shape, draft.rows[0]
        if shape.has_prior:
            start = tuple(propagate(SUM_PRODUCT, start, Matrix.from_rows(draft.transition)))
        final = draft.rows[-1] if shape.has_final else (1,) * len(start)
        parameters = Parameters(start, draft.transition, draft.emission, final)
        self.chain = parameters.chain(draft.sequences[0])

    @cached_property
    def problem(self) -> Problem:
        return self.draft.problem()

    @property
    def run(self) -> Run:
        return self.problem.sequences().runs[0]

    @cached_property
    def total(self) -> int:
        """The likelihood, times `scale`."""
        if self.draft.shape.is_long:
            return int(sums.total(INTEGERS, self.chain))
        return int(sum(weigh(SUM_PRODUCT, self.forward[-1], self.chain.final.values)))

    @property
    def scale(self) -> int:
        shape = self.draft.shape
        return int(shape.denominator ** (2 * shape.length + shape.has_prior + shape.has_final))

    @cached_property
    def forward(self) -> list[Column]:
        return [column for _, column in sweep(SUM_PRODUCT, self.chain)]

    @cached_property
    def viterbi(self) -> list[Column]:
        return [column for _, column in sweep(MAX_PRODUCT, self.chain)]

    @cached_property
    def smoothed(self) -> list[Column]:
        return self._through(SUM_PRODUCT, self.forward)

    @cached_property
    def best_through(self) -> list[Column]:
        """For each vertex, the weight of the best whole path through it."""
        return self._through(MAX_PRODUCT, self.viterbi)

    @cached_property
    def best(self) -> int:
        """The weight of a best path."""
        return int(max(weigh(MAX_PRODUCT, self.viterbi[-1], self.chain.final.values)))

    def _through(self, semiring: Semiring[Any], behind: list[Column]) -> list[Column]:
        ahead = [arriving for arriving, _ in sweep(semiring, self.chain.reversed())]
        return [weigh(semiring, b, a) for b, a in zip(behind, reversed(ahead), strict=True)]
