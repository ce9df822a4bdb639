"""Reads and checks the parameters of an HMM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from exacthmm import limits
from exacthmm.core.engine.arithmetic import IRRATIONALS, Arithmetic
from exacthmm.core.engine.chain import ONE, ZERO, Weight
from exacthmm.core.inputs.densities import read_densities
from exacthmm.core.inputs.labels import Label, Labels, Where, as_list
from exacthmm.core.inputs.rows import Entries, RowReader, is_a_large_table
from exacthmm.core.inputs.silent_states import (
    Silence,
    is_marked,
    listed_as_silent,
    marks_a_start,
    silence_of,
)
from exacthmm.core.inputs.weights import Listed, Row, entries_of
from exacthmm.core.numbers.densities import Densities
from exacthmm.core.numbers.lazy_rows import as_stored
from exacthmm.core.numbers.reals import Scale
from exacthmm.errors import InputError, one_of

ORIENTATIONS = ("rows", "columns")
StartName = Literal["initial", "prior"]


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


def _names(given: object, where: Where) -> list[Label]:
    """A mapping's keys; for a list 0, 1, 2..."""
    if shape := getattr(as_stored(given), "shape", None):
        return list(range(shape[0]))
    return list(given if isinstance(given, Mapping) else range(len(as_list(given, where))))


def _symbols(emission: Listed, states: Labels, by_columns: bool) -> list[Label]:
    where = ("emission",)
    if is_a_large_table(emission) and not by_columns:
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
