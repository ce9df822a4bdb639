"""The model: its contract, its checks, and agreement with lea, an independent exact engine."""

import pickle
from decimal import Decimal
from fractions import Fraction

import lea
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exacthmm import HMM, InputError, TooLargeError, Trellis, ZeroEvidenceError
from tests.strategies import models, rows

TRANSITION, EMISSION = [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]
MODEL = HMM(["1/2", "1/2"], TRANSITION, EMISSION, states=["A", "B"], symbols=["x", "y"])


def test_founding_example_1():
    run = MODEL.observe(["x", "y", "x"])
    assert isinstance(run, Trellis)
    assert run.likelihood() == Fraction(559, 6250)
    assert run.best_path() == ("A", "A", "A")
    assert run.smoothed()[0][0] == run.smoothed(t=1, state="A") == Fraction(408, 559)
    assert run.likelihood(digits=17, scale="ln") == Decimal("0.08944").ln().quantize(
        Decimal("1e-16")
    )
    assert run.edge_weight(2, "A", "B") == Fraction("0.16")
    assert run.predicted(2) == [Fraction("0.675"), Fraction("0.325")]
    assert run.viterbi(2, normalized=True) == [Fraction(96, 152), Fraction(56, 152)]


@given(models(ends=False), st.data())
def test_agrees_with_lea(model, data):
    seen = data.draw(st.integers(1, 3).flatmap(lambda n: rows(n, st.sampled_from(model.symbols))))

    def drawn(row):
        return lea.pmf({i: p for i, p in enumerate(row) if p}, prob_type="r")

    def depending_on(state, matrix):
        return state.switch({i: drawn(row) for i, row in enumerate(matrix)})

    states = [drawn(model.initial)]
    for _ in seen[1:]:
        states.append(depending_on(states[-1], model.transition))
    emitted = lea.joint(*(depending_on(state, model.emission) for state in states))
    run, matches = model.observe(seen), emitted == tuple(seen)
    assert run.likelihood() == matches.p(True)
    if run.likelihood():
        assert run.smoothed() == [[s.given(matches).p(i) for i in model.states] for s in states]
        assert run.best_path_posterior() == max(lea.joint(*states).given(matches).ps())


def test_arrays_mappings_and_columns_give_the_same_model():
    plain = HMM([0.5, 0.5], TRANSITION, EMISSION)
    for dtype in (np.float64, np.float32):
        assert HMM(*(np.array(part, dtype) for part in ([0.5, 0.5], TRANSITION, EMISSION))) == plain
    assert (
        HMM([0.5, 0.5], np.transpose(TRANSITION), np.transpose(EMISSION), orientation="columns")
        == plain
    )
    assert plain.observe(np.array([[0], [1], [0]])).likelihood() == Fraction(559, 6250)
    named = HMM(
        {"A": 0.5, "B": 0.5},
        {"A": TRANSITION[0], "B": {"B": 0.7, "A": 0.3}},
        {"A": {"x": 0.6, "y": 0.4}, "B": {"y": 0.8, "x": 0.2}},
    )
    assert named == MODEL and hash(named) == hash(MODEL) and named != plain


def test_models_are_immutable_and_picklable():
    run = MODEL.observe("xyx")
    expected = run.smoothed(digits=5), run.best_path()
    for subject in (MODEL, run):
        with pytest.raises(AttributeError):
            subject.transition = TRANSITION
    assert pickle.loads(pickle.dumps(MODEL)) == MODEL
    again = pickle.loads(pickle.dumps(run))
    assert (again.smoothed(digits=5), again.best_path()) == expected


def test_later_changes_to_the_arguments_change_nothing():
    seen = ["x", "y", "x"]
    run = MODEL.observe(seen)
    seen[1] = "x"
    assert run.likelihood() == Fraction(559, 6250)


def test_a_prior_has_a_step_0():
    run = HMM(prior=[1, 0], transition=TRANSITION, emission=EMISSION).observe([0])
    assert run.forward() == [[Fraction("0.48"), Fraction("0.04")]]
    assert run.backward(0) == [Fraction("0.52"), Fraction("0.32")]
    assert run.pairwise(0) == [[Fraction(12, 13), Fraction(1, 13)], [0, 0]]
    with pytest.raises(InputError, match="prior"):
        MODEL.observe("x").backward(0)


def start_of(row, **options):
    return HMM(row, np.eye(len(row)) if "scale" not in options else [row] * len(row), **options)


@pytest.mark.parametrize(
    "row",
    [
        ["0.33", "0.33", "0.33"], [0.333, 0.333, 0.333], ["0.13", "0.88"], ["33%", "33%", "33%"],
        ["0.2", "0.4", "0.399"], ["1/3", "0.67"],
    ],
)  # fmt: skip
def test_a_row_may_miss_1_by_its_rounding_and_is_used_as_written(row):
    model = start_of(row)
    assert "rounding" in model.notes[0]
    assert model.observe([None]).likelihood() == sum(model.initial) != 1


@pytest.mark.parametrize(
    "row",
    [
        ["0.3", "0.3", "0.3"], ["0.69", "0.3"], ["0.33", "0.33", "0.32"],
        ["0.330", "0.330", "0.330"],
        ["1/3", "1/3", "33/100"], ["0.51", "0.51"], ["0.99", 0, 0, 0], [0.5, 0.5000002],
    ],
)  # fmt: skip
def test_any_other_row_is_an_error(row):
    with pytest.raises(InputError, match="`initial` sums to"):
        start_of(row)
    assert start_of(row, stochastic=False).notes == ()


def test_rows_of_logarithms():
    assert start_of(["-1.1"] * 3, scale="ln").notes
    assert start_of([-1, -2, -2], scale="log2").notes == ()
    for row, scale in ((["-1.2"] * 3, "ln"), (["-1.11"] * 3, "ln"), ([-1, -2], "log2")):
        with pytest.raises(InputError, match="sums to"):
            start_of(row, scale=scale)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rows_normalised_in_floats_pass(dtype):
    weights = np.random.default_rng(0).random((30, 30)).astype(dtype)
    weights /= weights.sum(axis=1, keepdims=True)
    assert HMM(weights[0], weights).notes
    assert HMM(np.log(weights[0]), np.log(weights), scale="ln").notes
    assert HMM(
        [1] + [0] * 29,
        [[Fraction(float(w)) for w in row] for row in weights],
        stochastic=dtype is np.float64,
    )


def test_a_row_may_sum_to_1_with_its_end_weight():
    assert HMM([1], [[0.75]], final=[0.25]).observe([0, 0]).likelihood() == Fraction(3, 16)
    with pytest.raises(InputError, match=r"0\.85 with its end weight"):
        HMM([1], [[0.75]], final=[0.1])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: MODEL.observe([]), "empty"),
        (lambda: MODEL.observe(["x", "z"]), "at step 2, unknown symbol"),
        (lambda: MODEL.observe([["x"], ["y"]]), "observe_all"),
        (lambda: MODEL.observe("xy", known={3: "A"}), "1 to 2"),
        (lambda: MODEL.observe("xy", evidence=[[1, 1]]), "not 2"),
        (lambda: MODEL.observe("xy").forward(3), "no step 3"),
        (lambda: MODEL.observe("xy").forward(state="A"), "give `t`"),
        (lambda: MODEL.observe("xy").likelihood(digits=0), "at least 1"),
        (lambda: MODEL.observe("xy").likelihood(digits=3, places=3), "not both"),
        (lambda: MODEL.observe("xy").likelihood(scale="log"), "unknown scale"),
        (lambda: MODEL.observe("xy").top_paths(0), "at least one"),
        (lambda: MODEL.observe_all(["xy", "z"]), "in sequence 2"),
        (lambda: HMM([1], [[1]], prior=[1]), "both"),
        (lambda: Trellis([["a"], ["b"]]), "2 layers need 1"),
    ],
)
def test_bad_input(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_zero_evidence_names_the_step_or_the_end():
    with pytest.raises(ZeroEvidenceError, match="reaches step 2") as caught:
        HMM([1, 0], np.eye(2)).observe([0, 1, 1]).best_path()
    assert pickle.loads(pickle.dumps(caught.value)).step == 2
    with pytest.raises(ZeroEvidenceError, match="may end at step 2"):
        HMM([1, 0], np.eye(2), final=[0, 1]).observe([0, 0]).smoothed()


def test_enumeration_refuses_what_it_cannot_finish():
    with pytest.raises(TooLargeError, match="paths to enumerate"):
        MODEL.observe("x" * 40).enumerate()


def test_markov_chain():
    chain = HMM([1, 0], TRANSITION)
    cube = np.linalg.matrix_power(np.array(chain.transition), 3).tolist()
    assert chain.n_step_transition(3) == cube
    assert chain.state_distribution(4) == cube[0]
    assert chain.n_step_transition(0) == [[1, 0], [0, 1]]
    assert chain.n_step_transition(10**6, places=3)[1] == [Decimal("0.6"), Decimal("0.4")]


def test_every_table_at_step_0():
    model = HMM(prior=[0.25, 0.75], transition=TRANSITION, emission=EMISSION)
    run, padded = model.observe([0, 1]), HMM(model.prior, TRANSITION, EMISSION)
    brute = padded.observe([None, 0, 1]).enumerate()
    assert run.smoothed(0) == brute.smoothed()[0]
    assert run.smoothed(0, 1, places=2) == Decimal("0.68") == round(brute.smoothed()[0][1], 2)
    assert run.edge_weight(1) == brute.edge_weight()[0]
    assert run.pairwise(0, 1, 0, places=3) == round(brute.pairwise()[0][1][0], 3)
    assert run.from_step_zero.best_path() == brute.best_path()
    assert model.state_distribution(0) == [0.25, 0.75]
    assert model.state_distribution(1, digits=2) == [Decimal("0.42"), Decimal("0.58")]  # 0.425


def test_side_information_by_hand():
    assert MODEL.observe(evidence=[[2, 4], [5, 5]]).likelihood() == 15
    assert MODEL.observe("x", evidence=[[2, 4]]).likelihood() == 1
    assert MODEL.observe("xy", known={2: "B"}).likelihood() == Fraction("0.104")
    assert MODEL.observe("xy", known={"1": "B"}).likelihood() == Fraction("0.068")
    assert MODEL.observe("xy", transitions=[[[0, 1], [0, 1]]]).likelihood() == Fraction("0.32")
    halved = HMM([0], [[0]], scale="log2").observe([0], evidence=[["-0.5"]]).likelihood()
    assert halved * halved == Fraction(1, 2)


@pytest.mark.parametrize("weight", [2, "0.5"])
def test_a_pickled_trellis_computes_afresh(weight):
    trellis = Trellis(["a b", "c"], [weight, 0], [[[0], [1]]], scale="log2")
    expected = trellis.enumerate().smoothed()
    assert trellis.best_path()
    assert pickle.loads(pickle.dumps(trellis)).smoothed() == expected


def test_other_weights_keep_the_names_and_need_not_sum_to_1():
    doubled = MODEL.with_parameters(MODEL.parameters._replace(initial=[1, 1]))
    assert doubled.observe("x").forward(1, "A") == Fraction("0.6")


def test_a_prior_is_one_transition_before_the_first_step():
    run = HMM(prior=[1, 0], transition=TRANSITION, emission=EMISSION).observe([0])
    assert run.enumerate().paths() == {(0,): Fraction("0.48"), (1,): Fraction("0.04")}


def test_enumeration_of_ties_and_of_a_sequence_that_becomes_impossible():
    tied = HMM.uniform("A B", "x").observe("xxx").enumerate()
    in_order = [tuple(path) for path in ("AAA", "BAA", "ABA", "BBA", "AAB")]
    assert tied.best_paths()[:5] == [path for path, _ in tied.top_paths(5)] == in_order
    impossible = HMM([1, 0], np.eye(2)).observe([0, 1]).enumerate()
    for ask in (impossible.filtered, lambda: impossible.top_paths(1)):
        with pytest.raises(ZeroEvidenceError, match="reaches step 2"):
            ask()


def test_top_paths_leave_out_those_that_cannot_emit_the_observations():
    assert HMM([0.5, 0.5], TRANSITION).observe([1]).top_paths(2) == [((1,), Fraction(1, 2))]
