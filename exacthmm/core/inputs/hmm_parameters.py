"""Reads and checks the parameters of an HMM."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from exacthmm import limits
from exacthmm.core.engine.arithmetic import IRRATIONALS, Arithmetic
from exacthmm.core.engine.chain import ONE, ZERO, Weight
from exacthmm.core.inputs.densities import read_densities
from exacthmm.core.inputs.labels import Label, Labels, Where, as_list, describe
from exacthmm.core.inputs.row_sums import rounds_to_one, sum_text, sums_to_one
from exacthmm.core.inputs.silent_states import (
    Silence,
    for_every_state,
    is_marked,
    listed_as_silent,
    marks_a_start,
    silence_of,
)
from exacthmm.core.inputs.weights import Listed, Row, WeightReader, entries_of, grid_of
from exacthmm.core.numbers.densities import Densities
from exacthmm.core.numbers.lazy_rows import FloatRow, is_array_row, table_of
from exacthmm.core.numbers.reals import Scale
from exacthmm.errors import InputError, one_of, quoted

ORIENTATIONS = ("rows", "columns")
_LARGE = 100  # entries; fewer are converted at once
_LONG = 10_000  # entries in lists, which repay importing NumPy

Entries = Sequence[Any]
StartName = Literal["initial", "prior"]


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
        if self.scale == "linear" and _is_a_large_table(given := _packed(given)):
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
            for column in _transposed([row.array if is_array_row(row) else row for row in grid])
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


@dataclass(eq=False, repr=False)
class CheckedHMM:
    """The names and exact weights of an HMM. A row is always "from", however they were given."""

    state_labels: Labels
    symbol_labels: Labels
    start_name: StartName
    given_start: Row | None  # a Markov chain may have none
    stored_transition: tuple[Row, ...]  # perhaps as rows of floats
    stored_emission: tuple[
        Row, ...
    ]  # with `densities` there are no symbols, and these rows are empty
    densities: Densities | None
    silence: Silence | None
    final: Row | None
    final_as_given: Entries | None  # its printed digits excuse a row of `transitions`
    orientation: str
    scale: Scale
    stochastic: bool
    notes: tuple[str, ...]
    unusual: tuple[Weight, ...]  # the weights that are not fractions
    arithmetic: Arithmetic

    @cached_property
    def transition(self) -> tuple[Row, ...]:
        return tuple(map(tuple, self.stored_transition))

    @cached_property
    def emission(self) -> tuple[Row, ...]:
        return tuple(map(tuple, self.stored_emission))

    @property
    def start(self) -> Row:
        if self.given_start is None:
            raise no_start()
        return self.given_start


def read_hmm(
    initial: Listed | None, prior: Listed | None, transition: Listed | None,
    emission: Listed | None, final: Listed | None, states: Listed | None, symbols: Listed | None,
    orientation: str, scale: str, stochastic: bool, silent: Listed | None,
    families: Mapping[str, object],
) -> CheckedHMM:  # fmt: skip
    """`families` has what is given for `gaussian` and for `poisson`."""
    if transition is None:
        raise InputError("`transition` is missing; give one row for each state")
    one_of(ORIENTATIONS, "orientation", orientation, "orientation")
    by_columns = orientation == "columns"
    if states is None:
        states = _names(transition, ("transition",))
    state_labels = Labels(states, "state", ("states",))
    limits.require(len(state_labels), limits.STATES, "the number of states")
    reader = RowReader(scale, stochastic and scale != "cost", state_labels)
    reader.silent = listed_as_silent(silent, state_labels)
    families = {family: given for family, given in families.items() if given is not None}
    if emission is None and not families and initial is None and prior is None:
        reader.silent |= _ends_of_a_chain(transition, state_labels, by_columns)
    densities = _densities(reader, families, emission, symbols) if families else None
    if densities:
        symbol_labels, emits = Labels.none("symbol"), ((),) * len(state_labels)
    else:
        symbol_labels, emits = _emissions(reader, emission, symbols, by_columns)
    notes, reader.notes = reader.notes, []
    name, start = _start(reader, initial, prior)
    ends = None if final is None else tuple(entries_of(final, state_labels, ("final",)))
    stops = None if ends is None else reader.row(ends, ("final",))
    moves = reader.transitions(transition, ("transition",), by_columns, ends)
    if start is None and not is_stationary(initial):
        start = _start_state(reader, moves)
        if start is None and symbol_labels.kind != "state":
            raise no_start()
    silence = silence_of(reader.silent, state_labels, moves) if reader.silent else None
    if densities and not reader.arithmetic.ordered:
        raise InputError("densities and symbols cannot be mixed; give numbers", (*families,))
    arithmetic = IRRATIONALS if densities else reader.arithmetic
    return CheckedHMM(
        state_labels, symbol_labels, name, start, moves, emits, densities, silence, stops, ends,
        orientation, reader.scale, reader.stochastic, (*reader.notes, *notes),
        tuple(reader.unusual), arithmetic.uncleared() if silence else arithmetic,
    )  # fmt: skip


def no_start() -> InputError:
    return InputError("a model needs either `initial` or `prior`, and neither is given", ("prior",))


def is_stationary(initial: object) -> bool:
    return isinstance(initial, str) and initial.strip().lower() == "stationary"


def _ends_of_a_chain(transition: Listed, states: Labels, by_columns: bool) -> set[int]:
    """In a Markov chain, a `Start` that can be entered again is observed like any other state."""
    marked = {state for state, name in enumerate(states.names) if is_marked(name)}
    starts = [state for state in marked if marks_a_start(states.names[state])]
    if not starts:
        return set()
    rows = RowReader("linear", False, states).transitions(
        transition, ("transition",), by_columns, None
    )
    return marked if all(row[starts[0]] == 0 for row in rows) else set()


def _start_state(reader: RowReader, moves: Sequence[Row]) -> Row | None:
    """All weight on the silent state that is named so, or that nothing leads to."""
    named = [state for state in reader.silent if marks_a_start(reader.states.names[state])]
    starts = named or [state for state in reader.silent if all(row[state] == 0 for row in moves)]
    return (
        tuple(ONE if [i] == starts else ZERO for i in range(len(moves)))
        if len(starts) == 1
        else None
    )


def _start(reader: RowReader, initial: object, prior: object) -> tuple[StartName, Row | None]:
    """Silent states come before the first symbol anyway, so a prior on them is no different."""
    states, silent = reader.states, reader.silent
    if initial is not None and prior is not None:
        message = "a model needs either `initial` or `prior`, and both are given"
        raise InputError(message, ("prior",))
    if prior is None and (initial is None or is_stationary(initial)):
        return "initial", None
    name: StartName = "initial" if prior is None else "prior"
    entries = entries_of(initial if prior is None else prior, states, (name,))
    start = reader.distribution(entries, (name,))
    if (
        silent
        and prior is not None
        and any(w != 0 and i not in silent for i, w in enumerate(start))
    ):
        cure = "give `initial`, or put the prior on a silent state"
        raise InputError(f"with silent states, no other has a step 0; {cure}", ("prior",))
    return "initial" if silent else name, start


def _densities(
    reader: RowReader, families: Mapping[str, object], emission: object, symbols: object
) -> Densities:
    (family, given), *others = families.items()
    rivals = {"emission": emission, "symbols": symbols, **dict(others)}
    if rival := next((key for key, value in rivals.items() if value is not None), None):
        raise InputError(f"`{family}` cannot go with `{rival}`; remove one", (rival,))
    if reader.scale.startswith("log"):
        message = "a density mixes with no base but e; give the other weights linearly or in ln"
        raise InputError(message, ("scale",))
    densities, reader.silent = read_densities(family, given, reader.states, reader.silent)
    return densities


def _emissions(
    reader: RowReader, emission: Listed | None, symbols: Listed | None, by_columns: bool,
) -> tuple[Labels, tuple[Row, ...]]:  # fmt: skip
    states = reader.states
    if emission is not None:
        symbols = _symbols(emission, states, by_columns) if symbols is None else symbols
        labels = Labels(symbols, "symbol", ("symbols",))
        return labels, reader.emissions(emission, labels, by_columns)
    if symbols is not None:
        raise InputError("`emission` is missing; give one row for each state", ("symbols",))
    count, shown = len(states), [ZERO if i in reader.silent else ONE for i in range(len(states))]
    rows = ((ZERO,) * i + (shown[i],) + (ZERO,) * (count - i - 1) for i in range(count))
    return Labels(states.names, "state"), tuple(rows)


def _is_a_large_table(given: Any) -> bool:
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


def _names(given: object, where: Where) -> list[Label]:
    """A mapping's keys; for a list 0, 1, 2..."""
    if shape := getattr(given.array if is_array_row(given) else given, "shape", None):
        return list(range(shape[0]))
    return list(given if isinstance(given, Mapping) else range(len(as_list(given, where))))


def _symbols(emission: Listed, states: Labels, by_columns: bool) -> list[Label]:
    where = ("emission",)
    if _is_a_large_table(emission) and not by_columns:
        return list(range(emission.shape[1]))  # type: ignore[attr-defined]
    rows = list(emission.values() if isinstance(emission, Mapping) else as_list(emission, where))
    if not rows:
        raise InputError("`emission` is empty; give one row for each state", where)
    if by_columns and len(_names(rows[0], where)) == len(states):
        outer = _names(emission, where)
        if not isinstance(emission, Mapping) or any(states.find(name) is None for name in outer):
            return outer
    if all(isinstance(row, Mapping) for row in rows):
        return list(dict.fromkeys(name for row in rows for name in row))
    return _names(rows[0], (*where, 0))


def _transposed(grid: Sequence[Entries]) -> list[Entries]:
    return list(zip(*grid, strict=True))
