"""Hypothesis strategies with simple fractions, among which zeros and ties are common."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from exacthmm.core import HMM, Run, Trellis
from exacthmm.oracle.cases.strategies import distributions, weights

__all__ = ["arrays", "distributions", "models", "observations", "runs", "trellises"]


@st.composite
def models(draw: st.DrawFn, max_states: int = 3, max_symbols: int = 3, zeros: bool = True) -> HMM:
    """Models whose rows sum to exactly 1."""
    states, symbols = draw(st.integers(1, max_states)), draw(st.integers(1, max_symbols))
    tenths = draw(st.booleans())
    moves, emits = (distributions(size, zeros, tenths) for size in (states, symbols))
    return HMM(
        draw(moves), [draw(moves) for _ in range(states)], [draw(emits) for _ in range(states)]
    )


@st.composite
def observations(
    draw: st.DrawFn, model: HMM, max_length: int = 6, possible: bool = False
) -> list[Any]:
    """Sequences of the model's symbols. With `possible`, only those that it can emit."""
    length = draw(st.integers(1, max_length))
    if not possible:
        return [draw(st.sampled_from(model.symbols)) for _ in range(length)]
    row, sequence = model.initial, []
    for _ in range(length):
        state = draw(_support(row))
        sequence.append(model.symbols[draw(_support(model.emission[state]))])
        row = model.transition[state]
    return sequence


@st.composite
def runs(
    draw: st.DrawFn,
    max_states: int = 3,
    max_symbols: int = 3,
    max_length: int = 6,
    zeros: bool = True,
    possible: bool = False,
) -> Run:
    """A model with one sequence: `run.model`, `run.observations`, and every exact quantity."""
    model = draw(models(max_states, max_symbols, zeros))
    return model.observe(draw(observations(model, max_length, possible)))


@st.composite
def trellises(
    draw: st.DrawFn, max_states: int = 3, max_length: int = 5, zeros: bool = True
) -> Trellis:
    """Free weights with other edges and evidence at every step, and end weights."""
    states, length = draw(st.integers(1, max_states)), draw(st.integers(1, max_length))

    def rows(count: int) -> list[Any]:
        return [draw(weights(states, zeros)) for _ in range(count)]

    initial, final = rows(2)
    edges = [rows(states) for _ in range(length - 1)]
    return Trellis([range(states)] * length, initial, edges, final, evidence=rows(length))


def arrays(trellis: Trellis, dtype: str = "float64") -> tuple[Any, ...]:
    """The NumPy arguments of a function under test: in HMM form for a run, else in trellis form."""
    if isinstance(trellis, Run):
        model = trellis.model
        parts = (
            np.array(part, dtype) for part in (model.initial, model.transition, model.emission)
        )
        return *parts, np.array(trellis.symbols, np.int64)
    chain, states = trellis.chain, trellis.chain.width
    return (
        np.array(chain.initial.values, dtype),
        np.array([matrix.rows() for matrix in chain.matrices], dtype).reshape(-1, states, states),
        np.array([vector.values for vector in chain.evidence], dtype),
        np.array(chain.final.values, dtype),
    )


def _support(row: Any) -> st.SearchStrategy[int]:
    return st.sampled_from([position for position, weight in enumerate(row) if weight])
