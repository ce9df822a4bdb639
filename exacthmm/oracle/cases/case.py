"""One input for an implementation: a model and its sequences, as exact fractions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from exacthmm.core import HMM, Problem
from exacthmm.core.numbers.lazy_rows import BinaryRow, is_array_row, table_of

Row = Sequence[Fraction]
Rows = Sequence[Row]
_LARGE = 10_000  # entries


@dataclass(frozen=True)
class CheckCase:
    """An HMM whose rows sum to 1 or, with `final`, a trellis of free weights.

    `id` is `group/name`. In a trellis, `transitions` may give each step a matrix of its own.
    """

    id: str
    initial: Row
    transition: Rows
    emission: Rows
    sequences: Sequence[Sequence[int]]
    final: Row | None = None
    transitions: Sequence[Rows] | None = None

    family: ClassVar = "hmm"

    @property
    def group(self) -> str:
        return self.id.partition("/")[0]

    @property
    def states(self) -> int:
        return len(self.initial)

    @property
    def symbols(self) -> int:
        return len(self.emission[0])

    @property
    def steps(self) -> int:
        """Over all the sequences."""
        return sum(map(len, self.sequences))

    @property
    def work(self) -> int:
        """The edges that one pass over the case visits."""
        return self.steps * self.states**2

    @property
    def is_small(self) -> bool:
        """Whether whole exact tables are cheap."""
        return self.states <= 5 and self.symbols <= 16 and self.steps <= 24

    @property
    def has_zeros(self) -> bool:
        return not all(row.array.all() if is_array_row(row) else all(row) for row in self.rows())

    @property
    def traits(self) -> set[str]:
        """What sets this input apart from others, each completing "it has ..."."""
        traits = {
            "one step": 1 in map(len, self.sequences),
            "one state": self.states == 1,
            "several sequences": len(self.sequences) > 1,
            "sequences of unequal length": len(set(map(len, self.sequences))) > 1,
            "more symbols than states": self.symbols > self.states,
            "more states than symbols": self.symbols < self.states,
        }
        return {name for name, holds in traits.items() if holds}

    @cached_property
    def size(self) -> tuple[int, ...]:
        """The order in which cases count as smaller."""
        ugliness = sum(weight.denominator.bit_length() for row in self.rows() for weight in row)
        return self.states + self.steps, len(self.sequences), self.symbols, ugliness

    @property
    def key(self) -> tuple[object, ...]:
        return *map(tuple, self.rows()), *map(tuple, self.sequences)

    def rows(self) -> Iterator[Row]:
        """Every row of weights."""
        yield self.initial
        for matrix in (*(self.transitions or [self.transition]), self.emission):
            yield from matrix
        if self.final is not None:
            yield self.final

    def problem(self, prior: bool = False) -> Problem:
        """The exact problem. With `prior`, one transition comes before the first emission."""
        model = HMM(
            None if prior else self.initial,
            self.transition,
            self.emission,
            prior=self.initial if prior else None,
            final=self.final,
            stochastic=False,
        )
        runs = (model.observe(each, transitions=self.transitions) for each in self.sequences)
        return Problem(tuple(runs), model)


def as_doubles(weights: Any) -> Any:
    table = table_of(weights)
    return np.array(weights if table is None else table, np.float64)


def exact_values(floats: Any) -> Any:
    """An array as nested lists of fractions. Those of a large matrix are made as they are read."""
    if floats.ndim == 2 and floats.size > _LARGE:
        return BinaryRow.all_of(floats)
    distinct, positions = np.unique(floats, return_inverse=True)
    fractions = np.array([*map(Fraction, distinct.tolist())], object)
    return fractions[positions].reshape(floats.shape).tolist()
