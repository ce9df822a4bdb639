import math

from hypothesis import given, settings

from exacthmm.testing import assert_answer, assert_optimal_path
from exacthmm.testing.strategies import arrays, models, runs, trellises
from tests.oracle.implementations.correct import log_loops


def share(strategy, has):
    seen = []

    @settings(max_examples=200)
    @given(strategy)
    def look(value):
        seen.append(has(value))

    look()
    return sum(seen) / len(seen)


def test_zeros_and_ties_are_common():
    assert share(runs(), lambda run: run.likelihood() == 0) > 0.05
    assert share(runs(possible=True), lambda run: run.best_path_count() > 1) > 0.05
    assert share(trellises(), lambda t: bool(t.likelihood()) and t.best_path_count() > 1) > 0.05


@given(models(max_states=8, max_symbols=8, zeros=False))
def test_a_model_without_zeros(model):
    for row in (model.initial, *model.transition, *model.emission):
        assert sum(row) == 1
        assert all(row)


@given(runs(possible=True))
def test_a_possible_run_can_be_decoded(run):
    assert run.likelihood() > 0
    assert_optimal_path(log_loops.best_path(*arrays(run)), *arrays(run))


@given(trellises(zeros=False))
def test_the_arrays_of_a_trellis_mean_the_same(trellis):
    total = math.log(trellis.enumerate().likelihood())
    assert_answer("trellis_log_likelihood", total, *arrays(trellis))
