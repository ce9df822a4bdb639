import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exacthmm import HMM, InputError, TooLargeError, Trellis, ZeroEvidenceError
from tests.strategies import rows

p, q = sympy.symbols("p q")
AT = {p: sympy.Rational(2, 7), q: sympy.Rational(3, 5)}
WEIGHTS = [0, 1, Fraction(1, 3), p, 1 - p, q, p * q, (1 - q) ** 2, p / (1 + q), 1 / (1 - p)]
TABLES = ["forward", "backward", "filtered", "smoothed", "pairwise", "edge_weight"]


def substituted(value):
    if isinstance(value, list | tuple):
        return [substituted(each) for each in value]
    return Fraction(str(sympy.sympify(value).xreplace(AT)))


def sticky(stay=p, hit=Fraction(3, 4), **more):
    start = {} if "prior" in more else {"initial": ["1/3", "2/3"]}
    return HMM(
        transition=[[stay, 1 - stay], [1 - stay, stay]],
        emission=[[hit, 1 - hit], ["1/5", "4/5"]],
        **start,
        **more,
    )


@given(st.data(), st.integers(1, 3), st.integers(1, 4))
def test_substituting_afterwards_agrees_with_enumerating_numbers(data, k, length):
    row = rows(k, st.sampled_from(WEIGHTS))
    parts = [data.draw(each) for each in (row, rows(length - 1, rows(k, row)), row)]
    evidence, layers = data.draw(rows(length, row)), [range(k)] * length
    symbolic = Trellis(layers, *parts, evidence=evidence)
    numeric = Trellis(layers, *substituted(parts), evidence=substituted(evidence)).enumerate()
    assert substituted(symbolic.likelihood()) == numeric.likelihood()
    assume(numeric.likelihood())
    for name in TABLES:
        assert substituted(getattr(symbolic, name)()) == getattr(numeric, name)()
    path = numeric.best_path()
    for name in ("path_probability", "path_posterior", "path_prior", "observations_given_path"):
        assert substituted(getattr(symbolic, name)(path)) == getattr(numeric, name)(path)


@pytest.mark.parametrize("stay", [p, p / (1 + p)])
@pytest.mark.parametrize("more", [{}, {"prior": ["1/4", "3/4"], "final": ["1/2", 1]}])
def test_long_sequences_single_steps_and_learning(stay, more):
    observations = [t * t % 3 % 2 for t in range(30)]
    symbolic, numeric = sticky(stay, **more), sticky(substituted(stay), **more)
    for ask in (
        lambda hmm: hmm.observe(observations).likelihood(),
        lambda hmm: hmm.observe(observations).smoothed(t=17),
        lambda hmm: hmm.observe(observations).backward(t=3),
        lambda hmm: hmm.observe(observations).scale_factor(t=28),
        lambda hmm: hmm.observe(observations[:3]).predicted(),
        lambda hmm: hmm.observe_all([[0, 1], [1], [0, 1]]).likelihood(),
        lambda hmm: hmm.n_step_transition(3),
        lambda hmm: hmm.baum_welch([[0, 1, 1], [1, 0]], pseudocount="1/2").flat(),
    ):
        assert substituted(ask(symbolic)) == ask(numeric)


def test_likelihoods_are_expanded_and_posteriors_are_in_lowest_terms():
    run = HMM([p, 1 - p], [[p, 1 - p], [0, 1]], [[1, 0], ["1/2", "1/2"]]).observe([0, 1])
    assert run.likelihood() == sympy.expand(p * (1 - p) / 2 + (1 - p) / 4)
    assert run.smoothed(t=1) == [2 * p / (2 * p + 1), 1 / (2 * p + 1)]


@given(
    st.lists(st.sampled_from([p, -q, 2, p * q / 3, 1 - p, q**2 - 1, p + q]), min_size=1, max_size=5)
)
def test_polynomials_are_in_the_form_that_sympy_gives_them(factors):
    factors = [p, *factors]
    steps = Trellis(
        [["s"]] * len(factors),
        edges=[[[1]]] * (len(factors) - 1),
        evidence=[[f] for f in factors],
        final=[1 + 1 / p],
    )
    assert steps.likelihood() == sympy.expand((p + 1) * sympy.Mul(*factors[1:]))


def test_floats_in_a_formula_mean_what_was_typed():
    run = HMM([1], [[1]], [[0.1 * p, 1 - 0.1 * p]]).observe([0, 0])
    assert run.likelihood() == run.enumerate().likelihood() == p**2 / 100


def test_rows_must_sum_to_one_identically():
    with pytest.raises(InputError, match=r"sums to p \+ q"):
        HMM([p, q], [[1, 0], [0, 1]])


def test_evidence_that_is_identically_zero():
    run = HMM([p, 1 - p], [[1, 0], [0, 1]], [[1, 0], [1, 0]]).observe([0, 1])
    assert run.likelihood() == 0
    with pytest.raises(ZeroEvidenceError, match="step 2"):
        run.smoothed()


@pytest.mark.parametrize("name", ["best_path", "best_path_probability", "viterbi", "modes"])
def test_what_needs_an_order_is_refused(name):
    with pytest.raises(InputError, match="best_path_intervals"):
        getattr(sticky(p, q).observe([0, 1]), name)()


def test_a_symbolic_value_has_no_digits():
    with pytest.raises(InputError, match="substitute"):
        sticky().observe([0, 1]).likelihood(digits=3)


@pytest.mark.parametrize("stay", [sympy.exp(-p), sympy.sqrt(p), sympy.pi * p, 2**p])
def test_only_ratios_of_polynomials_are_weights(stay):
    with pytest.raises(InputError, match="symbol of its own"):
        sticky(stay)


def test_a_denominator_that_is_identically_zero():
    weight = 1 / ((p + 1) ** 2 - p**2 - 2 * p - 1)
    with pytest.raises(InputError, match="divides by zero"):
        Trellis([["a"]], [weight]).likelihood()


def test_polynomials_that_would_explode_are_refused():
    evidence = [sympy.symbols(f"a{t} b{t}") for t in range(60)]
    with pytest.raises(TooLargeError, match="fewer steps"):
        sticky().observe(evidence=evidence).likelihood()


def test_symbolic_trellises_pickle():
    run = sticky(p / (1 + q)).observe([0, 1, 1])
    smoothed = run.smoothed()
    assert pickle.loads(pickle.dumps(run)).smoothed() == smoothed
