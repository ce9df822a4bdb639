"""States that emit nothing. A path passes through them between two symbols, and so within a step:

    f_t(j) = e_j(y_t) Σ_i f_t-1(i) a_ij    if j emits,
    f_t(j) =          Σ_i f_t(i) a_ij      if j is silent,

from t = 0, and with the silent states in an order in which none leads to an earlier one.

The chain has one more vertex than there are states. All paths start at this source, at step 0, and
the initial weights are its edges. It has no name and is in no table.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain as concatenated
from operator import add
from typing import Unpack

from exacthmm.core.engine import recurrence, scaled_tables, sums
from exacthmm.core.engine.arithmetic import Arithmetic, Value
from exacthmm.core.engine.chain import Chain, Inner, Matrix, Path, Vector
from exacthmm.core.engine.computation import Computation, Form
from exacthmm.core.engine.marginals import Passes
from exacthmm.core.engine.recurrence import Column
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.inputs.labels import Label, Labels, as_list
from exacthmm.core.inputs.silent_states import Silence
from exacthmm.core.models.markov.reestimation import Parameters
from exacthmm.core.models.runner import TableFormula, Values
from exacthmm.core.models.trellis import NamedPath, Trellis
from exacthmm.errors import InputError, counted

Layout = tuple[Vector, Matrix, Callable[[Column], Vector], Vector]  # as in a Chain

# Books that scale the backward pass have no silent states, so what to divide by is not agreed.
_UNDEFINED = (
    sums.normalized_backward,
    scaled_tables.unnormalized_backward,
    scaled_tables.unnormalized_smoothed,
)


def layout(parameters: Parameters, silence: Silence) -> Layout:
    source, silent = len(parameters.initial), silence.states
    edges = [(i, j, parameters.transition[i][j]) for i, j in silence.moves]
    # Also those of weight 0, since it is an inner edge that marks a vertex as silent.
    edges += [(source, j, weight) for j, weight in enumerate(parameters.initial)]
    across, within = (
        Matrix.from_edges(source + 1, (edge for edge in edges if (edge[1] in silent) == is_inner))
        for is_inner in (False, True)
    )
    ones = Vector([1] * (source + 1), inner=Inner(within, (source, *silence.order)))
    initial, final = Vector([0] * source + [1]), Vector([*parameters.final, 0])
    return initial, across, lambda emitted: ones.with_values([*emitted, 1]), final


class SilentTrellis(Trellis):
    """Its paths list the silent states that they visit. Its tables also have a step `t=0`."""

    @staticmethod
    def of_chain(labels: Sequence[Labels], chain: Chain, arithmetic: Arithmetic) -> Trellis:
        made = SilentTrellis.__new__(SilentTrellis)
        vars(made).update(labels=labels, chain=chain, arithmetic=arithmetic)
        return made

    def with_chain(self, chain: Chain) -> Trellis:
        return self.of_chain(self.labels[: chain.length - self.first_layer], chain, self.arithmetic)

    @cached_property
    def silent(self) -> frozenset[int]:  # type: ignore[override]
        return frozenset(filter(self.chain.evidence[0].is_silent, range(self._source)))

    @cached_property
    def from_step_zero(self) -> Trellis | None:  # type: ignore[override]
        labels = (self.labels[0],) * self.chain.length
        return self.of_chain(labels, self.chain, self.arithmetic) if self.first_layer else None

    @cached_property
    def ends(self) -> list[list[int]]:
        """The silent state in which every path starts, and that in which each ends, if any."""
        starts = [self.chain.edge(1, self._source, state) for state in range(self._source)]
        used = (
            [i for i, w in enumerate(row) if w != 0] for row in (starts, self.chain.final.values)
        )
        return [states if len(states) == 1 and states[0] in self.silent else [] for states in used]

    def positions(self, path: object) -> Path:
        """A path may leave out the start and the end."""
        labels, (start, end) = self.labels[0], self.ends
        names = labels.words(path) if isinstance(path, str) else as_list(path, ("path",))
        states = [
            labels.index(name, ("path",)) for word in names for name in _spelled(word, labels)
        ]
        if (count := sum(state not in self.silent for state in states)) != len(self):
            raise InputError(
                f"the path has {counted(count, 'state')} that emit, but there are {len(self)} "
                "steps; give one a step, and the silent states between them",
                ("path",),
            )
        before = start if states[:1] != start else []
        after = end if states[-1:] != end else []
        return [self._source, *before, *states, *after]

    def named(self, path: Path) -> NamedPath:
        names = self.labels[0].names
        return tuple([names[position] for position in path[1:]])

    def steps_of_edges(self, first: int) -> range:
        """A path may still leave its last symbol's state, for a silent one."""
        return range(first, len(self) + 1)

    def pairwise(
        self, t: int | None = None, state: Label = None, to: Label = None, **form: Unpack[Form]
    ) -> Values:
        """The probability of moving from a state at step `t` straight to another, as T matrices."""
        return self.edge_table(_pairwise, t, state, to, first=1, **form)

    def edge_weight(
        self, t: int | None = None, state: Label = None, to: Label = None, **form: Unpack[Form]
    ) -> Values:
        """Transition x evidence on the edge that enters a state at step `t`."""
        return self.edge_table(_edge_weights, t, state, to, first=2, **form)

    @property
    def _source(self) -> int:
        return len(self.labels[0])

    def _for_states(self, formula: TableFormula) -> TableFormula:
        if formula in _UNDEFINED:
            cure = "use `backward` or `smoothed`"
            raise InputError(f"a scaled backward pass is not defined with silent states; {cure}")
        return lambda *arguments: (row[: self._source] for row in formula(*arguments))

    def _for_edges(self, formula: TableFormula) -> TableFormula:
        count = self._source

        def named(flat: list[Value]) -> list[Value]:
            return [
                *concatenated(
                    *(flat[i * (count + 1) : (i + 1) * (count + 1) - 1] for i in range(count))
                )
            ]

        return lambda *arguments: map(named, formula(*arguments))

    def _computation(self, formula: TableFormula, steps: range, cells: int = 0) -> Computation:
        """With no fast route, one exact value costs as much as the whole table."""
        computation = super()._computation(formula, steps, cells)
        whole = self.chain.width * self.chain.length
        return (
            computation
            if steps[1:]
            else replace(computation, row_bits=lambda: self.exact_bits * whole)
        )


def _spelled(word: Label, labels: Labels) -> Sequence[Label]:
    """`EEI` is three states, whatever the others are called."""
    is_several = isinstance(word, str) and labels.find(word) is None and {*word} <= {*labels.texts}
    return word if is_several else [word]


def _pairwise(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
    passes = Passes(SUM_PRODUCT, chain)
    if (total := passes.backward[0][0][-1]) == 0:
        raise recurrence.zero_evidence(chain)
    for step in steps:
        masses = sums.edge_masses(passes.forward[step], _inner(chain), passes.backward[step][1])
        if step + 1 < chain.length:
            masses = list(map(add, masses, passes.through_edges(chain, step)))
        yield [arithmetic.divide(mass, total) for mass in masses]


def _edge_weights(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
    within = [arithmetic.divide(weight, 1) for row in _inner(chain).rows() for weight in row]
    return ([*map(add, row, within)] for row in sums.edge_weights(arithmetic, chain, steps))


def _inner(chain: Chain) -> Matrix:
    inner = chain.evidence[0].inner
    assert inner is not None
    return inner.edges
