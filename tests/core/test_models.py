"""A model that is no HMM gets its quantities and expected counts from the interface alone."""

import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exacthmm import HMM, ZeroEvidenceError
from exacthmm.core.engine.chain import Chain, Matrix, Vector
from exacthmm.core.inputs.labels import Labels
from exacthmm.core.models.model import Model
from exacthmm.core.pooled import Pooled


class Frames(NamedTuple):
    weights: list  # [frame][label]


class Alignments(Model):
    """Each frame takes a label of the target, in order. Two vertices may share a parameter."""

    def __init__(self, weights):
        vars(self)["weights"] = weights

    @property
    def parameters(self):
        return Frames(self.weights)

    def layers(self, target):
        return [Labels(range(len(target)), "state")] * len(self.weights)

    def compiler(self, parameters):
        def chain(target):
            places = range(len(target))
            moves = Matrix.from_rows([[int(j - i in (0, 1)) for j in places] for i in places])
            first, last = (Vector([int(i == end) for i in places]) for end in (0, places[-1]))
            frames = [Vector([row[label] for label in target]) for row in parameters.weights]
            return Chain(first, Pooled.repeated(moves, len(frames) - 1), Pooled.of(frames), last)

        return chain


weights = st.integers(0, 3).map(lambda n: Fraction(n, 3))
frames = st.lists(st.lists(weights, min_size=2, max_size=2), min_size=1, max_size=4)


@given(frames, st.lists(st.integers(0, 1), min_size=1, max_size=3))
def test_a_new_model_gets_its_likelihood_and_counts(table, target):
    total, uses = 0, Counter()
    for jumps in itertools.product((0, 1), repeat=len(table) - 1):
        if sum(jumps) == len(target) - 1:
            labels = [target[place] for place in itertools.accumulate((0, *jumps))]
            weight = math.prod(row[label] for row, label in zip(table, labels, strict=True))
            total += weight
            uses.update(dict.fromkeys(enumerate(labels), weight))
    trellis = Alignments(table).trellis(target)
    assert trellis.likelihood() == trellis.enumerate().likelihood() == total
    assert pickle.loads(pickle.dumps(trellis)).likelihood() == total
    if not total:
        with pytest.raises(ZeroEvidenceError):
            trellis.expected_counts()
        return
    due = [[uses[t, label] / total for label in (0, 1)] for t in range(len(table))]
    assert trellis.expected_counts().weights == due


def test_the_counts_of_an_hmm_include_its_step_0():
    moves, emits = [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]
    counts = HMM(None, moves, emits, prior=[0.25, 0.75]).observe([0, 1]).expected_counts()
    brute = HMM([0.25, 0.75], moves, emits).observe([None, 0, 1]).enumerate()
    (before, first, second), pairs = brute.smoothed(), brute.pairwise()
    assert (counts.initial, counts.final) == (before, second)
    assert counts.emission == [list(pair) for pair in zip(first, second, strict=True)]
    assert counts.transition == [[sum(m[i][j] for m in pairs) for j in (0, 1)] for i in (0, 1)]
