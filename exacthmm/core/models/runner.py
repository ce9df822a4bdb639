"""Runs the engine's formulas on a chain, and picks out the steps and states asked for."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Unpack

from exacthmm import limits
from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic, Value
from exacthmm.core.engine.bounds import GivesBounds
from exacthmm.core.engine.chain import Chain
from exacthmm.core.engine.computation import DOUBLE, Computation, Form
from exacthmm.core.engine.fast.products import SHORT
from exacthmm.core.immutable import Immutable
from exacthmm.core.inputs.labels import Label, Labels
from exacthmm.errors import USE_DIGITS, InputError

Values = Value  # one value, or nested lists of them
TableFormula = Callable[[Arithmetic, Chain, range], Iterable[list[Value]]]
ValueFormula = Callable[[Arithmetic, Chain], Value]

_LARGE = 50_000  # edges x steps, which repay importing NumPy
_DEAR = 2**26  # edges x bits of the answer
_BITS_OF_FLOATS = 128  # in one step


class FormulaRunner(Immutable, GivesBounds):
    labels: Sequence[Labels]  # one a step
    chain: Chain
    arithmetic: Arithmetic
    from_step_zero: Any = None  # where there is a step 0: the same, with that as its first step

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def first_layer(self) -> int:
        """The position of step 1 in `chain`."""
        return self.chain.length - len(self.labels)

    def steps_of_edges(self, first: int) -> range:
        """Those of a table of edges, in which the edges out of step 1 belong to step `first`."""
        return range(first, first + len(self) - 1)

    def value(self, formula: ValueFormula, **form: Unpack[Form]) -> Value:
        """A formula that gives one value, like `sums.likelihood`."""
        if not form:
            self._require_room()
            return formula(self.arithmetic, self.lifted(self.arithmetic))
        one = self._computation(lambda ring, chain, _: [[formula(ring, chain)]], range(1), 1)
        one.in_hardware = partial(in_hardware, formula, [self.chain])
        # A step errs by about a rounding a state, and adds about the logarithm of the symbols.
        symbols = len(self.chain.evidence.distinct).bit_length()
        one.lost_in_a_logarithm = ((self.chain.width + 5) // symbols).bit_length() + 2
        return one.rows(**form)[0][0]

    def table(
        self, formula: TableFormula, t: int | None = None, state: Label = None, **form: Unpack[Form]
    ) -> Values:
        """A formula like `sums.forward`: its whole table, the row of step `t`, or one cell."""
        if t == 0:
            return self._with_step_zero(first=1).table(formula, 1, state, **form)
        steps = self._steps(t, state, first=1, last=len(self))
        if not form:
            self._require_room()
        computation = self._computation(self._for_states(formula), steps)
        if t is None and len(steps) > 1:
            computation.in_hardware = partial(in_hardware, formula, [self.chain])
        return self._picked(computation.rows(**form), t, state)

    def table_over(
        self, symbols: Labels, formula: TableFormula, t: int | None, symbol: Label,
        **form: Unpack[Form],
    ) -> Values:  # fmt: skip
        """As `table`, with one value a symbol."""
        steps = self._steps(t, symbol, first=1, last=len(self))
        rows = self._computation(formula, steps, len(symbols)).rows(**form)
        if t is None:
            return rows
        return rows[0] if symbol is None else rows[0][symbols.index(symbol, ("symbol",))]

    def edge_table(
        self, formula: TableFormula, t: int | None = None, state: Label = None, to: Label = None,
        first: int = 1, **form: Unpack[Form],
    ) -> Values:  # fmt: skip
        """As `table`, with a matrix a step. The edges out of layer 1 belong to step `first`."""
        if to is not None and state is None:
            raise InputError("`to` needs the state that the edge leaves; give `state` too", ("to",))
        if t == first - 1:
            return self._with_step_zero(first).edge_table(formula, first, state, to, first, **form)
        steps = self._steps(t, state, first, last=self.steps_of_edges(first).stop - 1)
        labels = [*self.labels[steps.start : steps.stop + 1], self.labels[-1]][: len(steps) + 1]
        computation = self._computation(self._for_edges(formula), steps, self.chain.width**2)
        rows = computation.rows(**form) if steps else []
        matrices = [
            [flat[i : i + len(targets)] for i in range(0, len(flat), len(targets))]
            for flat, (_, targets) in zip(rows, pairwise(labels), strict=True)
        ]
        picked = self._picked(matrices, None if t is None else t - first + 1, state)
        return picked if to is None else picked[labels[1].index(to, ("to",))]

    def lifted(self, arithmetic: Arithmetic) -> Chain:
        return arithmetic.lift(self.chain)

    @cached_property
    def exact_bits(self) -> int:
        """About the size of one exact value."""
        if not self.arithmetic.is_rational:
            return 0
        chain = self.lifted(INTEGERS)
        matrices = chain.matrices.distinct.values()
        moves = [max(matrix.denominator, 1, *map(sum, matrix.weights)) for matrix in matrices]
        evidence = [max(v.denominator, *v.values) for v in chain.evidence.distinct.values()]
        return 3 * len(self) * int(max(moves, default=1) * max(evidence)).bit_length() // 2

    def _computation(self, formula: TableFormula, steps: range, cells: int = 0) -> Computation:
        """A formula on this chain, with `cells` values a row (by default, one a state)."""
        return Computation(
            lambda arithmetic, steps: formula(arithmetic, self.lifted(arithmetic), steps),
            range(steps.start + self.first_layer, steps.stop + self.first_layer),
            self.arithmetic,
            lambda: self.exact_bits * (cells or self.chain.width),
            lost_bits=self.chain.length.bit_length() + 2,
            is_dear=partial(is_dear, [self]),
        )

    def _for_states(self, formula: TableFormula) -> TableFormula:
        """With one value for each name, where the chain has further vertices."""
        return formula

    def _for_edges(self, formula: TableFormula) -> TableFormula:
        return formula

    def _picked(self, rows: list[Values], t: int | None, state: Label) -> Values:
        if t is None:
            return rows
        return rows[0] if state is None else rows[0][self.labels[t - 1].index(state, ("state",))]

    def _steps(self, t: int | None, state: Label, first: int, last: int) -> range:
        if t is None:
            if state is not None:
                raise InputError("`state` needs a step; give `t` too", ("state",))
            return range(last - first + 1)
        if not first <= t <= last:
            cure = f"use a step from {first} to {last}" if first <= last else "it needs two steps"
            raise InputError(f"this quantity has no step {t}; {cure}", ("t",))
        return range(t - first, t - first + 1)

    def _with_step_zero(self, first: int) -> Any:
        if self.from_step_zero is None:
            only = "only a model with `prior` or silent states has a step 0"
            raise InputError(f"this quantity starts at step {first}; {only}", ("t",))
        return self.from_step_zero

    def _require_room(self) -> None:
        if len(self) > SHORT:
            what = "the size in bits of an exact value"
            limits.require(self.exact_bits, limits.EXACT_VALUE_BITS, what, USE_DIGITS)


def is_dear(runs: Sequence[FormulaRunner]) -> bool:
    """Whether an exact sum over paths takes a second or more. Floats are not converted to tell."""
    bits = sum(_BITS_OF_FLOATS * len(run) if run.chain.is_lazy else run.exact_bits for run in runs)
    matrices = runs[0].chain.matrices.distinct.values()
    return bits * max((matrix.edge_count for matrix in matrices), default=0) > _DEAR


def in_hardware(formula: Callable[..., Any], chains: Sequence[Chain], bits: int) -> Any:
    """None where floats of so many bits have no route, would not pay, or cannot vouch."""
    work = sum(chain.length for chain in chains) * chains[0].width ** 2
    if work < _LARGE and not chains[0].is_lazy:
        return None
    from exacthmm.core.engine.fast import hardware  # NumPy is slow to import
    from exacthmm.core.numbers.hardware_floats import OutOfReachError

    with suppress(OutOfReachError):
        if formula is sums.likelihood:
            return hardware.likelihood(chains, bits)
        if formula in (sums.filtered, sums.smoothed) and bits == DOUBLE:
            return hardware.posteriors(chains[0], formula is sums.smoothed)
    return None
