"""What the quantities of a trellis share: labels, steps, and running a formula on the chain."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, Unpack

from exacthmm import limits
from exacthmm.core.engine import best_paths, recurrence
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic, Value
from exacthmm.core.engine.chain import Chain, Path
from exacthmm.core.engine.computation import Computation, Form
from exacthmm.core.engine.fast.products import SHORT
from exacthmm.core.frozen import Frozen
from exacthmm.core.inputs.labels import Label, Labels, as_list, split
from exacthmm.errors import USE_DIGITS, InputError

TableFormula = Callable[[Arithmetic, Chain, range], Iterable[list[Value]]]
ValueFormula = Callable[[Arithmetic, Chain], Value]


class Lattice(Frozen):
    """A chain of weights with a name for every vertex. `Trellis` adds the quantities."""

    labels: Sequence[Labels]  # one a layer
    chain: Chain
    arithmetic: Arithmetic

    @classmethod
    def of_chain(cls, labels: Sequence[Labels], chain: Chain, arithmetic: Arithmetic) -> Self:
        """Around weights that are already exact and checked."""
        made = cls.__new__(cls)
        vars(made).update(labels=labels, chain=chain, arithmetic=arithmetic)
        return made

    def __len__(self) -> int:
        return self.chain.length

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def layers(self) -> list[tuple[Label, ...]]:
        """The names of the vertices, step by step."""
        return [labels.names for labels in self.labels]

    def positions(self, path: Any) -> Path:
        """A path of names (a list, `A B A` or `ABA`) as positions. Raises InputError."""
        names = as_list(path, ("path",)) if not isinstance(path, str) else split(path)
        if isinstance(path, str) and len(names) < len(self):
            names = self.labels[0].words(path)
        if len(names) != len(self):
            raise InputError(
                f"the path has {len(names)} states, but there are {len(self)} steps; "
                "give one state a step",
                ("path",),
            )
        return [labels.index(n, ("path",)) for labels, n in zip(self.labels, names, strict=True)]

    def named(self, path: Path) -> tuple[Label, ...]:
        """A path of positions as names."""
        labels = self.labels
        if labels.count(labels[0]) < len(labels):
            return tuple(map(operator.getitem, self.layers, path))
        names = labels[0].names
        return tuple([names[position] for position in path])

    def computation(self, formula: TableFormula, steps: range, cells: int = 0) -> Computation:
        """A formula on this chain, with `cells` values a row (by default, one a state)."""
        return Computation(
            lambda arithmetic, steps: formula(arithmetic, self.lifted(arithmetic), steps),
            steps,
            self.arithmetic,
            lambda: self.exact_bits * (cells or self.chain.width),
            lost_bits=self.chain.length.bit_length() + 2,
        )

    def lifted(self, arithmetic: Arithmetic) -> Chain:
        return arithmetic.lift(self.chain)

    @cached_property
    def exact_bits(self) -> int:
        """About the size of one exact value."""
        if self.arithmetic is not INTEGERS:
            return 0
        chain = self.lifted(INTEGERS)
        moves = [
            max(m.denominator, 1, *map(sum, m.weights)) for m in chain.matrices.distinct.values()
        ]
        evidence = [max(v.denominator, *v.values) for v in chain.evidence.distinct.values()]
        return 3 * len(self) * int(max(moves, default=1) * max(evidence)).bit_length() // 2

    def _value(self, formula: ValueFormula, form: Form) -> Any:
        if not form:
            self._require_room()
            return formula(self.arithmetic, self.lifted(self.arithmetic))
        one = self.computation(
            lambda arithmetic, chain, _: [[formula(arithmetic, chain)]], range(1), 1
        )
        return one.rows(**form)[0][0]

    def table(
        self, formula: TableFormula, t: int | None = None, state: Label = None, **form: Unpack[Form]
    ) -> Any:
        """A formula like those of `sums`: its whole table, the row of step `t`, or one cell."""
        if t == 0:
            return self._from_step_zero().table(formula, 1, state, **form)
        steps = self._steps(t, state, first=1, last=len(self))
        if not form:
            self._require_room()
        rows = self.computation(formula, steps).rows(**form)
        if t is None:
            return rows
        return rows[0] if state is None else rows[0][self.labels[t - 1].index(state, ("state",))]

    def edge_table(
        self,
        formula: TableFormula,
        t: int | None = None,
        state: Label = None,
        to: Label = None,
        first: int = 1,
        **form: Unpack[Form],
    ) -> Any:
        """As `table`, with a matrix a step. The edges out of layer 1 belong to step `first`."""
        if to is not None and state is None:
            raise InputError("`to` needs the state that the edge leaves; give `state` too", ("to",))
        if t == first - 1:
            return self._from_step_zero(first).edge_table(formula, first, state, to, first, **form)
        steps = self._steps(t, state, first, last=len(self) + first - 2)
        labels = self.labels[steps.start : steps.stop + 1]
        rows = self.computation(formula, steps, self.chain.width**2).rows(**form) if steps else []
        matrices = [
            [flat[i : i + len(targets)] for i in range(0, len(flat), len(targets))]
            for flat, (_, targets) in zip(rows, pairwise(labels), strict=True)
        ]
        if t is None or state is None:
            return matrices if t is None else matrices[0]
        row = matrices[0][labels[0].index(state, ("state",))]
        return row if to is None else row[labels[1].index(to, ("to",))]

    def _require_room(self) -> None:
        if len(self) > SHORT:
            what = "the size in bits of an exact value"
            limits.require(self.exact_bits, limits.EXACT_VALUE_BITS, what, USE_DIGITS)

    def _steps(self, t: int | None, state: Label, first: int, last: int) -> range:
        if t is None:
            if state is not None:
                raise InputError("`state` needs a step; give `t` too", ("state",))
            return range(last - first + 1)
        if not first <= t <= last:
            cure = f"use a step from {first} to {last}" if first <= last else "it needs two steps"
            raise InputError(f"this quantity has no step {t}; {cure}", ("t",))
        return range(t - first, t - first + 1)

    def _from_step_zero(self, first: int = 1) -> "Lattice":
        raise InputError(
            f"this quantity starts at step {first}; only a model with `prior` has a step 0", ("t",)
        )

    @cached_property
    def _optima(self) -> best_paths.Optima:
        self._require_order()
        return best_paths.optima(self.arithmetic, self.lifted(self.arithmetic))

    def _existing_optima(self) -> best_paths.Optima:
        if not self._optima.ends:
            raise recurrence.zero_evidence(self.chain)
        return self._optima

    def _require_order(self) -> None:
        if not self.arithmetic.ordered:
            raise InputError(
                "which path is best depends on the symbols' values; substitute numbers or, for one "
                "free parameter, use `best_path_intervals` (in `solve`, with `--show`)"
            )

    def _largest(self, formula: TableFormula) -> list[tuple[Label, ...]]:
        """At each step, every state at which the formula's row is largest."""
        self._require_order()
        tied = self.computation(formula, range(len(self))).maximisers()
        return [
            tuple(labels.names[i] for i in positions)
            for labels, positions in zip(self.labels, tied, strict=True)
        ]
