"""What the transitions alone say: where the chain is after some steps, and in the long run.

A closed class is a set of states that all lead to each other and to no other. Each has one
stationary distribution, which is 0 outside it, and the mixtures of those are all that there are.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Unpack

from exacthmm import limits
from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic, Value
from exacthmm.core.engine.bounds import GivesBounds
from exacthmm.core.engine.chain import Chain, Matrix, Vector
from exacthmm.core.engine.computation import Computation, Form
from exacthmm.core.inputs.hmm_parameters import CheckedHMM
from exacthmm.core.inputs.labels import require_steps
from exacthmm.core.inputs.row_sums import sum_text, sums_to_one
from exacthmm.core.inputs.weights import Row
from exacthmm.core.models.markov.layout import compiler
from exacthmm.core.models.markov.reestimation import Parameters
from exacthmm.core.models.markov.silent import SilentTrellis
from exacthmm.core.models.runner import Values
from exacthmm.core.models.trellis import Trellis
from exacthmm.core.pooled import Pooled
from exacthmm.errors import InputError, quoted

_FLOAT_NOISE = Fraction(1, 10**6)


class MarkovChain(CheckedHMM, GivesBounds):
    def n_step_transition(self, steps: int, **form: Unpack[Form]) -> list[Values]:
        """P(zt+steps | zt): the transition matrix to the power `steps`."""
        states = range(len(self.transition))
        starts = ([int(i == j) for j in states] for i in states)
        return [self._unobserved(start, steps, "steps", form) for start in starts]

    def state_distribution(self, t: int, **form: Unpack[Form]) -> Values:
        """P(zt) before anything is observed. Step 0 is the prior, or holds silent states."""
        if not self.silence:
            return self._unobserved(self.start, t - (self.start_name == "initial"), "t", form)
        require_steps(steps := max(t, 1), ("t",))
        weights = Parameters(self.start, self.transition, (), self.start)
        chain = compiler(weights, silence=self.silence)(Pooled.repeated(None, steps))
        trellis = SilentTrellis.of_chain((self.state_labels,) * steps, chain, self.arithmetic)
        return trellis.table(sums.forward, t, **form)

    def stationary(self, **form: Unpack[Form]) -> Values:
        """The distribution that a transition leaves as it is. Raises InputError if several do."""
        first, *others = self.stationary_distributions(**form)
        if others:
            raise InputError(
                f"the stationary distribution is not unique: the chain has {len(others) + 1} "
                "closed classes; `stationary_distributions` gives that of each"
            )
        return first

    def stationary_distributions(self, **form: Unpack[Form]) -> list[Values]:
        """One for each closed class of states. Their mixtures are the stationary distributions."""
        limits.require(len(self.transition), limits.STATIONARY_STATES, "the number of states")
        self._require_whole_rows()
        rows = (
            partial(_stationary, matrix=self._matrix, states=c)
            for c in closed_classes(self.transition)
        )
        exact = self.arithmetic if self.unusual else INTEGERS
        size = partial(pow, len(self.transition), 4)
        return [Computation.of_row(row, exact, size, 32).rows(**form)[0] for row in rows]

    def _require_whole_rows(self) -> None:
        """Rows that all miss 1 alike, by rounding, still leave no doubt about the answer."""
        named = zip(self.state_labels.names, self.transition, strict=True)
        if not (short := [(name, row) for name, row in named if not sums_to_one(row)]):
            return
        if self.stochastic and self.final is None and self.arithmetic.ordered:
            totals = [sum(row) for row in self.transition]
            if max(totals) < min(totals) * (1 + _FLOAT_NOISE):
                return
        name, row = short[0]
        raise InputError(
            f"row {quoted(name)} of `transition` sums to {sum_text(row)}, so no distribution is "
            "stationary; make it sum to 1, with fractions if need be"
        )

    def _unobserved(self, start: Sequence[object], moves: int, key: str, form: Form) -> Values:
        if moves < 0:
            raise InputError(f"`{key}` is too small: that is before the chain starts", (key,))
        require_steps(steps := moves + 1, (key,))
        ones = Vector([1] * len(start))
        matrices, evidence = Pooled.repeated(self._matrix, moves), Pooled.repeated(ones, steps)
        chain = Chain(Vector(start), matrices, evidence, ones)
        trellis = Trellis.of_chain((self.state_labels,) * steps, chain, self.arithmetic)
        return trellis.table(sums.forward, steps, **form)

    @cached_property
    def _matrix(self) -> Matrix:
        return Matrix.from_rows(self.transition)


def closed_classes(transition: Sequence[Row]) -> list[list[int]]:
    reach = [
        sum(1 << j for j, weight in enumerate(row) if weight != 0) | 1 << i
        for i, row in enumerate(transition)
    ]
    for via in range(len(reach)):
        reach = [bits | reach[via] if bits >> via & 1 else bits for bits in reach]
    classes: dict[int, list[int]] = {}
    for state, bits in enumerate(reach):
        classes.setdefault(bits, []).append(state)
    return [states for bits, states in classes.items() if len(states) == bits.bit_count()]


def _stationary(arithmetic: Arithmetic, matrix: Matrix, states: Sequence[int]) -> list[Value]:
    """That of one closed class, by taking out one state after another (Grassmann, Taksar, Heyman).

    Nothing is subtracted, so balls stay tight. The diagonal is never read: it is taken to be what
    the rest of its row leaves.
    """
    whole = arithmetic.divided(arithmetic.lift_matrix(matrix)).rows()
    rows = [[whole[i][j] for j in states] for i in states]
    entering = []
    while len(rows) > 1:
        *rows, (*leaving, _) = rows
        total = sum(leaving)
        entering.append([row.pop() / total for row in rows])
        rows = [
            [direct + into * out for direct, out in zip(row, leaving, strict=True)]
            if into != 0
            else row
            for row, into in zip(rows, entering[-1], strict=True)
        ]
    visits = [arithmetic.divide(1, 1)]
    for column in reversed(entering):
        visits.append(sum(count * into for count, into in zip(visits, column, strict=True)))
    total, zero = sum(visits), arithmetic.divide(0, 1)
    shares = {state: count / total for state, count in zip(states, visits, strict=True)}
    return [_reduced(shares.get(state, zero)) for state in range(matrix.height)]


def _reduced(value: Value) -> Value:
    return value.cancel() if hasattr(value, "cancel") else value
