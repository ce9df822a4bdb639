"""The lanes that pruning runs in give the scores of a plain loop, less a constant a step."""

import math
import random
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest

from exacthmm import Trellis
from exacthmm.core.engine import best_paths
from exacthmm.core.engine.fast import max_plus, pruning
from exacthmm.core.engine.fast.max_plus import IMPOSSIBLE, MaxPlus, arrivals, below_zero
from exacthmm.core.numbers.irrational import power


def below_the_best(row):
    return [None if score <= IMPOSSIBLE else score - max(row) for score in row]


@pytest.mark.parametrize("affordable", [0, math.inf], ids=["one lane", "every start"])
@pytest.mark.parametrize("switching", [0, -60, -400, IMPOSSIBLE])
@pytest.mark.parametrize("length", [1, 2, 7, 50, 301])
def test_arrivals(length, switching, affordable, monkeypatch):
    """The dearer it is to switch state, the longer the chain remembers its start."""
    monkeypatch.setattr(max_plus, "_AFFORDABLE", affordable)
    rng, states = np.random.default_rng(length), range(3)
    initial, evidence = np.array([-5, IMPOSSIBLE, 0]), -rng.integers(0, 30, (3, length))
    edges = np.where(np.eye(3)[:, :, None], -rng.integers(0, 9, (3, 3, 2)), switching)
    at = rng.integers(0, 2, length - 1)
    expected = [initial.tolist()]
    for t, matrix in enumerate(at):
        leaving = [expected[-1][i] + int(evidence[i, t]) for i in states]
        expected.append(
            [max(leaving[i] + int(edges[i, j, matrix]) for i in states) for j in states]
        )
    found = arrivals(
        MaxPlus(np.indices((3, 3))[0], edges), initial, evidence, np.arange(length), at
    ).T.tolist()
    assert list(map(below_the_best, found)) == list(map(below_the_best, expected))


def test_each_column_is_shifted_to_a_best_score_of_0():
    scores = np.array([[7, IMPOSSIBLE], [3, -4]])
    assert below_zero(scores, axis=(0,)).tolist() == [[0, IMPOSSIBLE], [-4, 0]]


def pruned(trellis):
    found = best_paths.pruned_optima(trellis.arithmetic, trellis.lifted(trellis.arithmetic))
    return [trellis.named(path) for path in found]


@pytest.mark.parametrize(("a", "b"), [(2, 3), (2, 5), (3, 5), (3, 7), (5, 7), (7, 11), (2, 13)])
def test_a_tie_survives_rounding_errors_that_all_lean_one_way(a, b):
    """One path weighs a x b at each step, in two factors; the other has it in one."""
    edges, evidence = [[[a, 0], [0, 1]]] * 200, [[1, 1]] + [[b, a * b]] * 200
    trellis = Trellis([(0, 1)] * 201, edges=edges, evidence=evidence)
    assert pruned(trellis) == [(0,) * 201, (1,) * 201]


@pytest.mark.parametrize(("width", "length"), [(3, 1_500), (3, 30_000), (20, 300)])
@pytest.mark.parametrize(("a", "b"), [(2, 3), (3, 5), (5, 7), (7, 11)])
def test_such_a_tie_survives_at_the_sizes_where_decoding_prunes(width, length, a, b):
    """The other states fall ever further behind, so that no column recurs."""
    stay = [[(a if i == 0 else 1) * (i == j) for j in range(width)] for i in range(width)]
    evidence = [[1] * width] + [[b, a * b] + [1] * (width - 2)] * (length - 1)
    trellis = Trellis([range(width)] * length, edges=[stay] * (length - 1), evidence=evidence)
    with patch.object(pruning, "prune", wraps=pruning.prune) as prune:
        assert list(trellis.best_paths()) == [(0,) * length, (1,) * length]
    assert prune.called


@pytest.mark.parametrize("tiny", ["1/2", "1e-3000", power("ln", Fraction(-3000))], ids=str)
def test_a_lone_path_of_the_smallest_weights_is_still_possible(tiny):
    edges, evidence = [[[tiny, 0], [0, 1]]] * 126, [[tiny, 1]] * 127
    trellis = Trellis([(0, 1)] * 127, [tiny, 1], edges, [tiny, 0], evidence=evidence)
    assert pruned(trellis) == [(0,) * 127]


@pytest.mark.parametrize("length", [256, 257, 300])
def test_more_kinds_of_step_than_a_byte_can_tell_apart(length):
    rng = random.Random(length)
    evidence = [rng.sample(range(1, 9), 2) for _ in range(length)]
    trellis = Trellis([(0, 1)] * length, edges=[[[1, 1]] * 2] * (length - 1), evidence=evidence)
    assert pruned(trellis) == [tuple(row.index(max(row)) for row in evidence)]


def test_nothing_is_left_where_every_weight_is_0():
    assert pruned(Trellis(["a", "b"], [0], [[[0]]], [0], evidence=[[0], [0]])) == []


def test_a_state_that_nothing_reaches_stays_impossible():
    edges, evidence = [[[1, 0, 0], [0, 2, 0], [0, 0, 0]]] * 299, [[1, 0, 0]] * 300
    trellis = Trellis([(0, 1, 2)] * 300, edges=edges, evidence=evidence)
    assert pruned(trellis) == [(0,) * 300]


def test_the_end_weights_belong_to_the_last_step():
    trellis = Trellis(["a b"] * 3, [1, 0], [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [0, 1])
    assert pruned(trellis) == [("a", "a", "b")]
