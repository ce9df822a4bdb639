"""A draft's tables in whole numbers: the one recurrence, without the cost of names or fractions."""

from functools import cached_property

from exacthmm.core import Parameters, Problem, Run
from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import INTEGERS
from exacthmm.core.engine.marginals import Passes
from exacthmm.core.engine.recurrence import Column, weigh
from exacthmm.core.engine.semirings import MAX_PRODUCT, SUM_PRODUCT
from exacthmm.core.models.markov.layout import compiler
from exacthmm.core.pooled import Pooled
from exacthmm.generate.candidates.drafts import Draft


class Sketch:
    """The tables of a draft's first sequence, each column up to a factor, made on demand.

    With a silent state, only `run` holds: paths then differ in how many denominators they have.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        shape, start = draft.shape, draft.rows[0]
        final = draft.rows[-1] if shape.has_final else (1,) * len(start)
        chain_of = compiler(
            Parameters(start, draft.transition, draft.emission, final), shape.has_prior
        )
        chain = chain_of(Pooled({s: s for s in set(draft.sequences[0])}, draft.sequences[0]))
        self.chain = sums.without_first_layer(chain) if shape.has_prior else chain
        self._sums, self._maxima = Passes(SUM_PRODUCT, self.chain), Passes(MAX_PRODUCT, self.chain)

    @cached_property
    def problem(self) -> Problem:
        return self.draft.problem()

    @property
    def run(self) -> Run:
        return self.problem.sequences()[0]

    @property
    def is_possible(self) -> bool:
        return bool(self.run.likelihood() if self.draft.shape.has_silent_state else self.total)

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

    @property
    def forward(self) -> list[Column]:
        return self._sums.forward

    @property
    def viterbi(self) -> list[Column]:
        return self._maxima.forward

    @cached_property
    def smoothed(self) -> list[Column]:
        return self._sums.through_vertices()

    @cached_property
    def best_through(self) -> list[Column]:
        """For each vertex, the weight of the best whole path through it."""
        return self._maxima.through_vertices()

    @cached_property
    def best(self) -> int:
        """The weight of a best path."""
        return int(max(weigh(MAX_PRODUCT, self.viterbi[-1], self.chain.final.values)))
