"""Reads and checks what an HMM is told about one sequence."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

from exacthmm import limits
from exacthmm.core.inputs.hmm_parameters import CheckedHMM
from exacthmm.core.inputs.labels import Labels, as_list, require_steps
from exacthmm.core.inputs.rows import RowReader
from exacthmm.core.inputs.weights import Listed, Row
from exacthmm.core.pooled import Pooled
from exacthmm.errors import InputError, unknown

# Each observation by its position among the symbols or, for densities, as it is. None is missing.
Observed = Pooled[Any]


def read_observations(observations: Any, symbols: Labels) -> Observed:
    where = ("observations",)
    if getattr(observations, "shape", ())[1:] == (1,):
        observations = observations[:, 0]  # one column, as scikit-learn has it
    if numbered := _numbered(observations, symbols):
        return numbered
    given = tuple(symbols.words(() if observations is None else observations, where))
    require_steps(len(given), where)
    try:
        positions = {name: symbols.find(name) for name in set(given)}
    except TypeError:
        raise InputError(
            "each observation must be one symbol; several sequences go in `sequences` "
            "(`observe_all` in Python)",
            where,
        ) from None
    if None in positions.values():
        for step, name in enumerate(given):
            if positions[name] is None and name is not None and name != "?":
                message = f"at step {step + 1}, {unknown(symbols.kind, name, symbols.names)}"
                raise InputError(message, (*where, step))
    return Pooled(positions, given)


def _numbered(observations: Any, symbols: Labels) -> Observed | None:
    """A long array of integers, where each symbol is its own position, is never unpacked."""
    is_array = type(observations).__name__ == "ndarray" and observations.dtype.kind in "iu"
    if not is_array or observations.ndim != 1 or not 100 < len(observations) <= limits.STEPS:
        return None
    count = len(symbols)
    if not 0 <= observations.min() <= observations.max() < count:
        return None
    import numpy as np

    seen = np.flatnonzero(np.bincount(observations.astype(np.intp, copy=False))).tolist()
    if list(map(symbols.positions.get, seen)) != seen:
        return None
    code = "B" if count <= 256 else "I"
    return Pooled(
        dict(zip(seen, seen, strict=True)), array(code, observations.astype(code).tobytes())
    )


def read_known(known: object, states: Labels, steps: int) -> dict[int, int]:
    """From each step, counted from 0, to the position of its state."""
    if not isinstance(known, Mapping):
        raise InputError("`known` must map steps to states, such as {2: A}", ("known",))
    fixed = {}
    for step, state in known.items():
        if not (str(step).isdecimal() and len(str(step)) < 10 and 1 <= int(step) <= steps):
            message = f"`known` names step {step}; use a step from 1 to {steps}"
            raise InputError(message, ("known", step))
        fixed[int(step) - 1] = states.index(state, ("known", step))
    return fixed


def read_evidence(given: Listed, reader: RowReader, steps: int) -> list[Row]:
    rows = _one_a_step(given, steps, "evidence", "row for each observation")
    return [reader.vector(row, reader.states, ("evidence", t)) for t, row in enumerate(rows)]


def read_transitions(
    given: Listed, reader: RowReader, model: CheckedHMM, steps: int
) -> Pooled[tuple[Row, ...]]:
    """A matrix that is given at several steps is read once."""
    each = "matrix for each observation after the first"
    matrices = _one_a_step(given, steps - 1, "transitions", each)
    by_columns, ends = model.orientation == "columns", model.final_as_given
    read: dict[int, tuple[Row, ...]] = {}
    for step, rows in enumerate(matrices):
        if id(rows) not in read:
            read[id(rows)] = reader.transitions(rows, ("transitions", step), by_columns, ends)
    return Pooled(read, [*map(id, matrices)])


def _one_a_step(given: Listed, count: int, key: str, each: str) -> Sequence[object]:
    items = as_list(given, (key,))
    if len(items) != count:
        raise InputError(f"`{key}` has {len(items)} entries, not {count}; give one {each}", (key,))
    return items
