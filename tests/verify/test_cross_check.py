"""Whatever is claimed is enumerated, or the report says that it was not."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exacthmm.core import Problem, Query, Training
from exacthmm.errors import ZeroEvidenceError
from exacthmm.files.loading import load, parse
from exacthmm.quantities import QUANTITIES
from exacthmm.quantities.lookup import Truth
from exacthmm.verify import verify_example
from exacthmm.verify.cross_check import _SecondOpinion
from tests.enclosures import Scripted
from tests.examples import FIXTURES, MODEL, TABULAR, run, with_claims
from tests.strategies import models, silent_runs

LABELLED = MODEL + "paths: [A B B]\n"
VARIED = {
    "plain": LABELLED,
    "prior": LABELLED.replace("initial: [0.5, 0.5]", "prior: [0.9, 0.1]"),
    "final": LABELLED.replace("0.8, 0.2], [0.3, 0.7", "0.7, 0.2], [0.1, 0.6")
    + "final: [0.1, 0.3]\n",
    "pseudocount": LABELLED + "pseudocount: 1/2\nupdate: [transition, emission]\n",
    "unvisited": MODEL + "paths: [A A A]\nunvisited: uniform\n",
}


def cells(problem, quantity, **asked):
    path = problem.run(None).named([0] * len(problem.run(None)))
    needed = {name: {"path": path}.get(name, 2) for name in quantity.needs}
    options = {name: value for name, value in asked.items() if name in quantity.options}
    return [*map(quantity.cell, quantity.cells(problem, Query(**needed, **options)))]


# Labelled paths say nothing about a prior, and a chain that ends has no long run.
@pytest.mark.parametrize(
    ("name", "model"),
    [
        (name, model)
        for name in TABULAR
        for model in VARIED
        if (name.partition("_")[0], model) not in (("estimated", "prior"), ("stationary", "final"))
    ],
)
def test_every_quantity_is_confirmed(name, model):
    problem = parse(VARIED[model]).problem
    for asked in ({}, {"normalized": True}, {"iteration": 2}):
        claimed = cells(problem, QUANTITIES[name], **asked)
        assert claimed
        assert all(map(_SecondOpinion(problem).confirms, claimed))


@given(models(), st.data())
def test_random_models_with_zeros_are_confirmed(model, data):
    seen = data.draw(st.lists(st.sampled_from(model.symbols), min_size=1, max_size=3))
    problem = Problem((model.observe(seen),), model)
    second_opinion = _SecondOpinion(problem)
    for name in (name for name in TABULAR if not name.startswith("estimated")):
        assert all(map(second_opinion.confirms, cells(problem, QUANTITIES[name])))


@pytest.mark.parametrize("name", [name for name, q in TABULAR.items() if q.kind == "number"])
def test_a_fault_in_any_quantity_would_be_noticed(name, monkeypatch):
    def faulty(truth, cell, right=Truth.of):
        true = right(truth, cell)
        return true if isinstance(true, ZeroEvidenceError) else true + Fraction(1, 10**30)

    problem = parse(LABELLED).problem
    monkeypatch.setattr(Truth, "of", faulty)
    with pytest.raises(AssertionError, match="by enumeration"):
        _SecondOpinion(problem).confirms(cells(problem, QUANTITIES[name])[-1])


def test_the_report_names_what_was_too_large(tmp_path, capsys):
    claims = "likelihood: 0.08944", "{reestimated_initial: 0.5, state: A, iteration: 50}"
    (file := tmp_path / "example.yaml").write_text(with_claims(*claims))
    assert "enumeration of 8 paths, except reestimated_initial" in run(capsys, "verify", file).out


def test_nothing_is_said_of_a_cross_check_that_was_not_made():
    example = parse(with_claims("likelihood: 0.5", model=MODEL.replace("x y x", "x" * 40)))
    assert verify_example(example).enumerated_paths == 0


@pytest.mark.parametrize(
    "name", ["likelihood", "smoothed", "reestimated_mean", "reestimated_variance"]
)
def test_a_fault_with_densities_would_be_noticed(name, monkeypatch):
    def faulty(truth, cell, right=Truth.of):
        true = right(truth, cell)
        return Scripted(lambda bits: true.ball(bits) * (1 + 2.0**-50), true.exact)

    problem = load(FIXTURES / "models/thermometer.yaml").problem
    cell = cells(problem, QUANTITIES[name])[-1]
    assert _SecondOpinion(problem).confirms(cell)
    monkeypatch.setattr(Truth, "of", faulty)
    with pytest.raises(AssertionError, match="by enumeration"):
        _SecondOpinion(problem).confirms(cell)


@given(silent_runs(plain=True), st.sampled_from([0, 1]), st.sampled_from(["keep", "uniform"]))
def test_learning_with_silent_states_is_confirmed(run, pseudocount, unvisited):
    problem = Problem((run,), run.model, Training(pseudocount=pseudocount, unvisited=unvisited))
    second_opinion = _SecondOpinion(problem)
    for name in (name for name in TABULAR if name.startswith(("reestimated", "viterbi_trained"))):
        quantity = QUANTITIES[name]
        assert all(
            map(second_opinion.confirms, map(quantity.cell, quantity.cells(problem, Query())))
        )
