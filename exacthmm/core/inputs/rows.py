"""Reads rows of probabilities, and says what is wrong with one that does not sum to 1."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exacthmm import limits
from exacthmm.core.engine.chain import ZERO
from exacthmm.core.inputs.labels import Labels, Where, describe
from exacthmm.core.inputs.row_sums import rounds_to_one, sum_text, sums_to_one
from exacthmm.core.inputs.silent_states import (
    for_every_state,
    is_marked,
)
from exacthmm.core.inputs.weights import Row, WeightReader, grid_of
from exacthmm.core.numbers.lazy_rows import FloatRow, as_stored, table_of
from exacthmm.errors import InputError, quoted

_LARGE = 100  # entries; fewer are converted at once
_LONG = 10_000  # entries in lists, which repay importing NumPy

Entries = Sequence[Any]


class RowReader(WeightReader):
    """Reads rows of probabilities. `notes` collects those that miss 1 only by their rounding."""

    def __init__(self, scale: str, stochastic: bool, states: Labels) -> None:
        super().__init__(scale)
        self.stochastic = stochastic
        self.states = states
        self.notes: list[str] = []
        self.silent: set[int] = set()

    def distribution(self, entries: Entries, where: Where) -> Row:
        row = self.row(entries, where)
        if self.stochastic and not sums_to_one(row):
            self._excuse(describe(where), [(entries, row)], where, None)
        return row

    def distributions(
        self, grid: Sequence[Entries], where: Where, ends: Entries | None = None
    ) -> tuple[Row, ...]:
        """One row a state. A row may reach 1 with its entry of `ends`, or without."""
        rows = [self.row(entries, (*where, i)) for i, entries in enumerate(grid)]
        silent = self.silent
        if where == ("emission",):
            silent = silent | {i for i, row in enumerate(rows) if self._is_a_placeholder(i, row)}
            rows = [(ZERO,) * len(row) if i in silent else row for i, row in enumerate(rows)]
        for i, row in enumerate(rows if self.stochastic else ()):
            if sums_to_one(row) or (i in silent and not any(row)):
                continue
            readings = [(grid[i], row)]
            if ends is not None:
                readings.append(([*grid[i], ends[i]], (*row, *self.row([ends[i]], ("final",)))))
                if sums_to_one(readings[1][1]):
                    continue
            name = f"row {quoted(self.states.names[i])} of {describe(where)}"
            self._excuse(name, readings, (*where, i), grid)
        self.silent = silent
        return tuple(rows)

    def _is_a_placeholder(self, state: int, row: Row) -> bool:
        """With free weights, zeros alone say nothing: an excerpt of a tagger has such rows."""
        if is_marked(self.states.names[state]):
            return not any(row) or 1 < len(row) == row.count(1)
        return self.stochastic and not any(row)

    def transitions(
        self, given: object, where: Where, by_columns: bool, ends: Entries | None
    ) -> tuple[Row, ...]:
        return self.distributions(self._grid(given, self.states, where, by_columns), where, ends)

    def _grid(self, given: Any, columns: Labels, where: Where, transposed: bool) -> list[Entries]:
        """One row a state. A large array of floats stays an array."""
        stored = table_of(given) if type(given) is list and not transposed else None
        if stored is not None and stored.shape == (len(self.states), len(columns)):
            return given  # type: ignore[no-any-return]
        if self.scale == "linear" and is_a_large_table(given := _packed(given)):
            table = given.T if transposed else given
            fits = table.shape == (len(self.states), len(columns))
            if fits and 0 <= table.min() <= table.max() < math.inf:
                return [*FloatRow.all_of(table.copy())]
        if transposed:
            return _transposed(grid_of(given, columns, self.states, where))
        return grid_of(given, self.states, columns, where)

    def emissions(self, given: Any, symbols: Labels, by_columns: bool) -> tuple[Row, ...]:
        """Books that write transitions by columns do not all write emissions that way."""
        where = ("emission",)
        if not by_columns:
            given = for_every_state(given, self.states, self.silent)
            return self.distributions(self._grid(given, symbols, where, False), where)
        notes = len(self.notes)
        try:
            return self.distributions(self._grid(given, symbols, where, True), where)
        except InputError as error:
            del self.notes[notes:]
            try:
                return self.emissions(given, symbols, by_columns=False)
            except InputError as other:
                raise (error if len(given) == len(symbols) else other) from None

    def _excuse(
        self,
        name: str,
        readings: Sequence[tuple[Entries, Row]],
        where: Where,
        grid: Sequence[Entries] | None,
    ) -> None:
        for entries, row in readings:
            if rounds_to_one(entries, self.scale):
                self.notes.append(
                    f"{name} sums to {sum_text(row)}, which rounding explains; used as written"
                )
                return
        row = readings[0][1]
        with_end = "".join(f" ({sum_text(r)} with its end weight)" for _, r in readings[1:])
        message = f"{name} sums to {sum_text(row)}{with_end}, not 1; {self._cure(row, where, grid)}"
        raise InputError(message, where)

    def _cure(self, row: Row, where: Where, grid: Sequence[Entries] | None) -> str:
        if grid is not None and all(
            sums_to_one(self.row(column, where)) or rounds_to_one(column, self.scale)
            for column in _transposed([*map(as_stored, grid)])
        ):
            return "its columns do, so transpose it or switch `orientation` (rows or columns)"
        total = sum(row)
        if total == 100:
            return "if these are percentages, write them like 25%"
        if where[0] == "emission" and row.count(1) == len(row):
            return "if the state emits nothing, list it under `silent`"
        excerpt = "for an excerpt or free weights, set `stochastic: false`"
        if isinstance(total, Fraction) and total < 1 and where[0] == "transition":
            return f"correct an entry, or give the rest as end weights in `final`; {excerpt}"
        return f"correct an entry or, {excerpt}"


def is_a_large_table(given: Any) -> bool:
    is_array = type(given).__name__ == "ndarray" and given.ndim == 2 and given.dtype.char in "fd"
    return is_array and _LARGE <= given.size <= limits.PARAMETERS


def _packed(given: Any) -> Any:
    """Long lists of floats, as from JSON, become an array."""
    is_listed = type(given) is list and {*map(type, given)} == {list}
    if not (is_listed and len(given) * len(given[0]) >= _LONG and len({*map(len, given)}) == 1):
        return given
    if any({*map(type, row)} != {float} for row in given):
        return given
    import numpy as np

    return np.array(given)


def _transposed(grid: Sequence[Entries]) -> list[Entries]:
    return list(zip(*grid, strict=True))
