"""Training, against counts over enumerated paths and against hmmlearn."""

from decimal import Context
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import assume, given
from hypothesis import strategies as st

from exacthmm import HMM, InputError, TooLargeError, ZeroEvidenceError
from tests.strategies import distributions, models, rows

EGGS = HMM([0.2, 0.8], [[0.5, 0.5], [0.3, 0.7]], [[0.3, 0.7], [0.8, 0.2]])
SEEN = [0, 0, 0, 0, 0, 1, 1, 0, 0, 0]


def data_for(model):
    symbols = st.sampled_from([*model.symbols, *model.symbols, None])
    return st.lists(st.lists(symbols, min_size=1, max_size=3), min_size=1, max_size=3)


def counts_by_enumeration(model, sequences, pseudocount):
    k, m = len(model.states), len(model.symbols)
    start, moves, emitted, ends = (
        np.full(shape, Fraction(pseudocount)) for shape in (k, (k, k), (k, m), k)
    )
    for seen in sequences:
        weights = model.observe(seen).enumerate().paths()
        assume(any(weights.values()))
        for path, weight in weights.items():
            share = weight / sum(weights.values())
            start[path[0]] += share
            ends[path[-1]] += share
            for edge in pairwise(path):
                moves[edge] += share
            for state, symbol in zip(path, seen, strict=True):
                if symbol is not None:
                    emitted[state, symbol] += share
    return start, moves, emitted, ends


def normalised(counts, old):
    return [
        list(row / sum(row)) if sum(row) else list(before)
        for row, before in zip(counts, old, strict=True)
    ]


@given(models(ends=False), st.data(), st.sampled_from([0, Fraction(1, 2)]))
def test_one_step_is_expected_counts_normalised(model, data, pseudocount):
    sequences = data.draw(data_for(model))
    start, moves, emitted, _ = counts_by_enumeration(model, sequences, pseudocount)
    new = model.baum_welch(sequences, pseudocount=pseudocount)
    assert new.initial == list(start / sum(start))
    assert new.transition == normalised(moves, model.transition)
    assert new.emission == normalised(emitted, model.emission)
    digits = model.baum_welch(sequences, pseudocount=pseudocount, digits=9).flat()
    assert digits == [Context(9).divide(*value.as_integer_ratio()) for value in new.flat()]


@given(rows(2, distributions(3)), st.data())
def test_stopping_is_reestimated_with_the_transitions(joined, data):
    model = HMM(
        ["1/3", "2/3"], [r[:2] for r in joined], EGGS.emission, final=[r[2] for r in joined]
    )
    sequences = data.draw(data_for(model))
    _, moves, _, ends = counts_by_enumeration(model, sequences, 0)
    new = model.baum_welch(sequences)
    both = [[*row, end] for row, end in zip(new.transition, new.final, strict=True)]
    assert both == normalised(np.column_stack([moves, ends]), joined)
    kept = model.baum_welch(sequences, update="transition")
    assert [sum(row) + end for row, end in zip(kept.transition, model.final, strict=True)] == [1, 1]


@given(st.data())
def test_end_weights_outside_the_rows_stay(data):
    model = HMM(EGGS.initial, EGGS.transition, EGGS.emission, final=[1, "1/2"])
    sequences = data.draw(data_for(model))
    new = model.baum_welch(sequences)
    assert new.final == [1, Fraction(1, 2)]
    moves = counts_by_enumeration(model, sequences, 0)[1]
    assert new.transition == normalised(moves, model.transition)


def test_a_prior_is_reestimated_as_the_state_before_step_1():
    model = HMM(prior=EGGS.initial, transition=EGGS.transition, emission=EGGS.emission)
    assert model.baum_welch([[0, 1]]) == EGGS.baum_welch([[None, 0, 1]])


@pytest.mark.parametrize("iterations", [2, 30])
def test_many_steps_agree_with_hmmlearn(iterations):
    sequences = [SEEN, [1, 1, 0], [0, 1, 0, 1, 1]]
    theirs = CategoricalHMM(2, n_iter=iterations, tol=-np.inf, init_params="")
    theirs.startprob_, theirs.transmat_, theirs.emissionprob_ = (
        np.array(part, float) for part in EGGS.parameters[:3]
    )
    theirs.fit(np.concatenate(sequences)[:, None], [len(seen) for seen in sequences])
    ours = EGGS.baum_welch(sequences, iterations, digits=17)
    for part, expected in zip(
        ours, (theirs.startprob_, theirs.transmat_, theirs.emissionprob_), strict=False
    ):
        np.testing.assert_allclose(np.array(part, float), expected, rtol=1e-9)


def test_exact_steps_compose_until_they_are_refused():
    once = EGGS.with_parameters(EGGS.baum_welch([SEEN]))
    assert EGGS.observe(SEEN).reestimated_transition(2) == once.baum_welch([SEEN]).transition
    assert EGGS.baum_welch([SEEN], 3).emission[0][0].denominator > 10**10_000
    with pytest.raises(TooLargeError, match="digits="):
        EGGS.baum_welch([SEEN], 100)


def test_only_the_chosen_parts_change():
    new, whole = EGGS.baum_welch([SEEN], update=["emission"]), EGGS.baum_welch([SEEN])
    assert EGGS.with_parameters(new) == EGGS.with_parameters(
        EGGS.parameters._replace(emission=whole.emission)
    )
    with pytest.raises(InputError, match="did you mean 'emission'"):
        EGGS.baum_welch([SEEN], update=["emissions"])


def test_an_unvisited_state_keeps_its_rows_or_gets_uniform_ones():
    model = HMM([1, 0], [[1, 0], [0.3, 0.7]], EGGS.emission)
    assert model.baum_welch([SEEN]).transition[1] == [Fraction("0.3"), Fraction("0.7")]
    assert model.baum_welch([SEEN], unvisited="uniform").transition[1] == [Fraction(1, 2)] * 2


def test_an_impossible_sequence_cannot_be_learnt_from():
    with pytest.raises(ZeroEvidenceError, match="step 2"):
        HMM(prior=[1], transition=[[1]], emission=[[1, 0]]).baum_welch([[0], [0, 1]])


def test_a_parameter_too_small_for_a_decimal_is_a_zero_with_that_many_places():
    model = HMM(["1/3", "2/3"], [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0, 1]])
    vanishing = model.observe([0, 1, 0]).reestimated_transition(100, digits=5)[0][0]
    assert vanishing == 0 and vanishing.as_tuple().exponent < -(10**16)


def test_counting_along_labelled_paths():
    model = HMM.from_paths(["AAB", "BA"], ["xyy", "yx"], states="A B C", symbols="x y")
    half, third = Fraction(1, 2), Fraction(1, 3)
    assert model.initial == (half, half, 0)
    assert model.transition == ((half, half, 0), (1, 0, 0), (third,) * 3)
    assert model.emission == ((2 * third, third), (0, 1), (half, half))
    chain = HMM.from_paths(["AAAB"], states="A B", pseudocount={"transition": 1})
    assert chain.transition == ((Fraction(3, 5), Fraction(2, 5)), (half, half))


def test_viterbi_training_counts_along_the_best_path():
    model = EGGS
    for iterations in (1, 2):
        best = model.observe(SEEN).enumerate().best_path()
        model = HMM.from_paths([best], [SEEN], states=[0, 1], symbols=[0, 1])
        assert EGGS.with_parameters(EGGS.viterbi_training([SEEN], iterations)) == model
