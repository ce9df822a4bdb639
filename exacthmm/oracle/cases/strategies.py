"""Hypothesis strategies for cases in simple numbers, among which zeros and ties are common."""

from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, pairwise

from hypothesis import strategies as st

from exacthmm.oracle.cases.case import CheckCase, Row

_LISTED_SIZE = 5  # rows up to this long are listed, so that each shrinks as a single choice
_WEIGHTS = (Fraction(1), Fraction(2), Fraction(1, 2), Fraction(3))


@cache
def distributions(size: int, zeros: bool = True, tenths: bool = True) -> st.SearchStrategy[Row]:
    """Rows that sum to 1. They shrink from tenths to quarters, halves and certainty.

    Without `tenths`, a row is spread evenly over some of its entries, which makes many ties.
    """
    if not tenths:
        masks = st.lists(st.integers(int(not zeros), 1), min_size=size, max_size=size).filter(any)
        return masks.map(_shares)
    if size > _LISTED_SIZE:
        counts = st.lists(st.integers(int(not zeros), 3), min_size=size, max_size=size).filter(any)
        return counts.map(_shares)
    coarse = [row for parts in (1, 2, 4) for row in _rows(size, parts) if zeros or all(row)]
    fine = [row for row in _rows(size, 10) if zeros or all(row)]
    # The coarse rows are repeated until they make up about half.
    rows = [row for row in coarse for _ in range(len(fine) // len(coarse) + 1)] + fine
    return st.sampled_from(rows)


@cache
def weights(size: int, zeros: bool = True) -> st.SearchStrategy[Row]:
    """Rows of free weights, on both sides of 1."""
    entries = st.sampled_from((*_WEIGHTS, Fraction(0)) if zeros else _WEIGHTS)
    return st.tuples(*[entries] * size)


@st.composite
def cases(
    draw: st.DrawFn,
    max_states: int = 3,
    max_symbols: int = 3,
    max_steps: int = 4,
    max_sequences: int = 1,
    zeros: bool = True,
    trellis: bool = False,
    varying: bool = False,
) -> CheckCase:
    """An HMM or, with `trellis`, free weights with end weights. `max_steps` is a total."""
    states, symbols = draw(st.integers(1, max_states)), draw(st.integers(1, max_symbols))
    rows = weights if trellis else distributions

    def matrix(width: int) -> list[Row]:
        return [draw(rows(width, zeros)) for _ in range(states)]

    observed = draw(st.lists(st.integers(0, symbols - 1), min_size=1, max_size=max_steps))
    cuts = {draw(st.integers(0, len(observed) - 1)) for _ in range(max_sequences - 1)}
    return CheckCase(
        "basic/drawn",
        draw(rows(states, zeros)),
        matrix(states),
        matrix(symbols),
        [observed[a:b] for a, b in pairwise(sorted({0, *cuts, len(observed)}))],
        draw(rows(states, zeros)) if trellis else None,
        ([matrix(states) for _ in observed[1:]] or None) if varying else None,
    )


def _shares(counts: list[int]) -> Row:
    return [Fraction(count, sum(counts)) for count in counts]


def _rows(size: int, parts: int) -> list[Row]:
    """Every distribution in multiples of 1/parts, those that favour the first state first."""
    cuts = reversed(list(combinations_with_replacement(range(parts + 1), size - 1)))
    return [tuple(Fraction(b - a, parts) for a, b in pairwise([0, *cut, parts])) for cut in cuts]
