"""A model with silent states whose weights are unknowns, and its paths by definition."""

from itertools import product
from typing import NamedTuple

from exacthmm.core import Parameters
from exacthmm.core.inputs.silent_states import Silence
from exacthmm.core.models.markov.layout import compiler
from exacthmm.core.pooled import Pooled


class SilentModel(NamedTuple):
    """The silent states come first, and each may move to those before it, so that the order of
    the states is not that in which they must be taken. Each step has a symbol of its own.
    """

    silence: Silence
    weights: Parameters

    @classmethod
    def unknown(cls, silent, emitting, steps, variable):
        states = range(silent + emitting)
        moves = [(i, j) for i, j in product(states, states) if j >= silent or j < i]
        weights = Parameters(
            [variable(f"initial_{i}") for i in states],
            [[variable(f"move_{i}_{j}") for j in states] for i in states],
            [[variable(f"emit_{i}_{t}") for t in range(steps)] for i in states],
            [variable(f"final_{i}") for i in states],
        )
        return cls(Silence(frozenset(range(silent)), states[::-1], moves, frozenset()), weights)

    def chain(self):
        steps = len(self.weights.emission[0])
        return compiler(self.weights, silence=self.silence)(Pooled.of(range(steps)))

    def onward(self, weight, source, t):
        """Every way to go on from a state after `t` symbols, as (weight, last state, symbols)."""
        yield weight, source, t
        row = self.weights.initial if source is None else self.weights.transition[source]
        for target, move in enumerate(row):
            if source is not None and (source, target) not in self.silence.moves:
                continue
            if target in self.silence.states:
                yield from self.onward(weight * move, target, t)
            elif t < len(emitted := self.weights.emission[target]):
                yield from self.onward(weight * move * emitted[t], target, t + 1)

    def paths(self):
        """The weight of every whole path."""
        steps = len(self.weights.emission[0])
        ways = self.onward(1, None, 0)
        return [weight * self.weights.final[last] for weight, last, t in ways if t == steps]

    def one_step(self, before, target):
        """From the cells `before`, the weight of each way to a cell of the next step."""
        emitting = [j for j in range(len(before)) if j not in self.silence.states]
        last = len(self.weights.emission[0]) - 1
        return [
            weight
            for (i, cell), j in product(enumerate(before), emitting)
            for weight, end, _ in self.onward(
                cell * self.weights.transition[i][j] * self.weights.emission[j][last], j, last + 1
            )
            if end == target
        ]
