"""Reads and checks the parameters of an HMM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from exacthmm import limits
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import ONE, ZERO, Weight
from exacthmm.core.inputs.labels import Label, Labels, Where, as_list, describe
from exacthmm.core.inputs.row_sums import rounds_to_one, sum_text, sums_to_one
from exacthmm.core.inputs.weights import Listed, Row, WeightReader, entries_of, grid_of
from exacthmm.core.numbers.reals import Scale
from exacthmm.errors import InputError, one_of, quoted

ORIENTATIONS = ("rows", "columns")

Entries = Sequence[Any]


class RowReader(WeightReader):
    """Reads rows of probabilities. `notes` collects those that miss 1 only by their rounding."""

    def __init__(self, scale: str, stochastic: bool, states: Labels) -> None:
        super().__init__(scale)
        self.stochastic = stochastic
        self.states = states
        self.notes: list[str] = []

    def distribution(self, entries: Entries, where: Where) -> Row:
        row = self.row(entries, where)
        if self.stochastic and not sums_to_one(row):
            self._excuse(describe(where), [(entries, row)], where, None)
        return row

    def distributions(
        self, grid: Sequence[Entries], where: Where, ends: Entries | None = None
    ) -> tuple[Row, ...]:
        """One row a state. A row may reach 1 with its entry of `ends`, or without."""
        rows = tuple([self.row(entries, (*where, i)) for i, entries in enumerate(grid)])
        for i, row in enumerate(rows if self.stochastic else ()):
            if sums_to_one(row):
                continue
            readings = [(grid[i], row)]
            if ends is not None:
                readings.append(([*grid[i], ends[i]], row + self.row([ends[i]], ("final",))))
                if sums_to_one(readings[1][1]):
                    continue
            name = f"row {quoted(self.states.names[i])} of {describe(where)}"
            self._excuse(name, readings, (*where, i), grid)
        return rows

    def transitions(
        self, given: object, where: Where, by_columns: bool, ends: Entries | None
    ) -> tuple[Row, ...]:
        grid = grid_of(given, self.states, self.states, where)
        return self.distributions(_transposed(grid) if by_columns else grid, where, ends)

    def emissions(self, given: Any, symbols: Labels, by_columns: bool) -> tuple[Row, ...]:
        """Books that write transitions by columns do not all write emissions that way."""
        where = ("emission",)
        if not by_columns:
            return self.distributions(grid_of(given, self.states, symbols, where), where)
        notes = len(self.notes)
        try:
            return self.distributions(
                _transposed(grid_of(given, symbols, self.states, where)), where
            )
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
            for column in _transposed(grid)
        ):
            return "its columns do, so transpose it or switch `orientation` (rows or columns)"
        total = sum(row)
        if total == 100:
            return "if these are percentages, write them like 25%"
        excerpt = "for an excerpt or free weights, set `stochastic: false`"
        if isinstance(total, Fraction) and total < 1 and where[0] == "transition":
            return f"correct an entry, or give the rest as end weights in `final`; {excerpt}"
        return f"correct an entry or, {excerpt}"


@dataclass(eq=False, repr=False)
class CheckedHMM:
    """The names and exact weights of an HMM. A row is always "from", however they were given."""

    state_labels: Labels
    symbol_labels: Labels
    start_name: Literal["initial", "prior"]
    start: Row
    transition: tuple[Row, ...]
    emission: tuple[Row, ...]
    final: Row | None
    final_as_given: Entries | None  # its printed digits excuse a row of `transitions`
    orientation: str
    scale: Scale
    stochastic: bool
    notes: tuple[str, ...]
    unusual: tuple[Weight, ...]  # the weights that are not fractions
    arithmetic: Arithmetic


def read_hmm(
    initial: Listed | None, prior: Listed | None, transition: Listed | None,
    emission: Listed | None, final: Listed | None, states: Listed | None, symbols: Listed | None,
    orientation: str, scale: str, stochastic: bool,
) -> CheckedHMM:  # fmt: skip
    if (initial is None) == (prior is None):
        problem = "both are given" if prior is not None else "neither is given"
        raise InputError(f"a model needs either `initial` or `prior`, and {problem}", ("prior",))
    if transition is None:
        raise InputError("`transition` is missing; give one row for each state")
    one_of(ORIENTATIONS, "orientation", orientation, "orientation")
    by_columns = orientation == "columns"
    if states is None:
        states = _names(transition, ("transition",))
    state_labels = Labels(states, "state", ("states",))
    limits.require(len(state_labels), limits.STATES, "the number of states")
    reader = RowReader(scale, stochastic, state_labels)
    name: Literal["initial", "prior"] = "initial" if prior is None else "prior"
    entries = entries_of(initial if prior is None else prior, state_labels, (name,))
    ends = None if final is None else tuple(entries_of(final, state_labels, ("final",)))
    start = reader.distribution(entries, (name,))
    stops = None if ends is None else reader.row(ends, ("final",))
    moves = reader.transitions(transition, ("transition",), by_columns, ends)
    if emission is None:
        if symbols is not None:
            raise InputError("`emission` is missing; give one row for each state", ("symbols",))
        symbol_labels, count = Labels(state_labels.names, "state"), len(state_labels)
        emits = tuple((ZERO,) * i + (ONE,) + (ZERO,) * (count - i - 1) for i in range(count))
    else:
        if symbols is None:
            symbols = _symbols(emission, state_labels, by_columns)
        symbol_labels = Labels(symbols, "symbol", ("symbols",))
        emits = reader.emissions(emission, symbol_labels, by_columns)
    return CheckedHMM(
        state_labels, symbol_labels, name, start, moves, emits, stops, ends, orientation,
        reader.scale, stochastic, tuple(reader.notes), tuple(reader.unusual), reader.arithmetic,
    )  # fmt: skip


def _names(given: object, where: Where) -> list[Label]:
    """A mapping's keys; for a list 0, 1, 2..."""
    return list(given if isinstance(given, Mapping) else range(len(as_list(given, where))))


def _symbols(emission: Listed, states: Labels, by_columns: bool) -> list[Label]:
    where = ("emission",)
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
