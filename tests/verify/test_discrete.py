"""Claims that are not decimals: paths, backpointers, counts, formulas and `undefined`."""

import pytest

from exacthmm.errors import InputError
from tests.examples import MODEL, results_of, verdicts_of


def all_tied(steps):
    """Each of the 2^steps paths has the same weight."""
    return (
        "states: [A, B]\nsymbols: [x]\ninitial: [0.5, 0.5]\ntransition: [[0.5, 0.5], [0.5, 0.5]]\n"
        f"emission: [[1], [1]]\nobservations: [{', '.join('x' * steps)}]\n"
    )


def only(claim, model=MODEL):
    (result,) = results_of(claim, model=model)
    return result


@pytest.mark.parametrize(("steps", "count"), [(39, "549755813888"), (40, "about 2^40")])
def test_a_huge_tie_is_counted_roughly(steps, count):
    assert only("best_path: " + "A " * steps, all_tied(steps)).note == f"{count} paths tie for best"


@pytest.mark.parametrize(
    ("steps", "claimed", "shown", "note"),
    [
        (3, 1, 8, None),
        (4, 1, 8, "only the first 8 of 16 are shown"),
        (4, 9, 9, "only the first 9 of 16 are shown"),
    ],
)
def test_best_paths_shows_eight_or_as_many_as_were_claimed(steps, claimed, shown, note):
    result = only(f"best_paths: {[' '.join('A' * steps)] * claimed}", all_tied(steps))
    assert (result.verdict, len(set(result.true)), result.note) == ("wrong", shown, note)


def test_a_ranking_is_as_long_as_the_claim():
    assert verdicts_of("top_paths: [A A A]") == ["exact"]
    assert only("top_paths: [B B B]").correction == "A A A"


def test_tied_modes_are_noted_for_the_first_twelve_steps():
    assert only("posterior_path: A A A").note is None
    note = only("posterior_path: " + "B " * 13, all_tied(13)).note
    assert note == "states tie at step 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12"


def test_tied_backpointers_are_noted():
    claim = "{backpointer: A, t: 2, state: A}"
    assert only(claim).note is None
    assert only(claim, all_tied(2)).note == "A and B tie"


def test_where_no_path_arrives_any_backpointer_will_do():
    model = MODEL.replace("[0.5, 0.5]", "[1, 0]").replace("[0.8, 0.2]", "[1, 0]")
    claims = [f"{{backpointer: {state}, t: 2, state: B}}" for state in ("A", "B", "none")]
    claims += ["{backpointer: none, t: 1, state: A}"]
    assert verdicts_of(*claims, model=model) == ["exact"] * 4


def test_a_count_cannot_be_a_formula():
    model = "parameters: [p]\n" + MODEL
    with pytest.raises(InputError, match="whole number") as refusal:
        results_of("best_path_count: 2p", model=model)
    assert str(refusal.value).startswith("<text>:9: ")


def test_a_count_gets_no_allowance_for_noise():
    claims = [f"best_path_count: {2**60 + excess}" for excess in (0, 1)]
    assert verdicts_of(*claims, model=all_tied(60)) == ["exact", "wrong"]


def test_with_zero_evidence_there_are_no_paths_even_after_training():
    model = MODEL.replace("[[0.6, 0.4], [0.2, 0.8]]", "[[1, 0], [1, 0]]")
    right, wrong = (only(f"{{best_path_count: {n}, iteration: 1}}", model) for n in (0, 1))
    assert (right.verdict, right.note, wrong.verdict) == ("exact", None, "wrong")


def test_undefined_is_corrected_to_the_value():
    assert only("best_path: undefined").correction == "A A A"
    assert only("best_path_count: undefined").verdict == "wrong"
    assert only("best_path_probability: undefined").verdict == "wrong"
    assert only("pairwise: undefined", MODEL.replace("x y x", "x")).verdict == "wrong"
    assert only("forward: undefined").correction == "3/10"


def test_a_formula_is_refused_on_a_log_scale():
    model = "parameters: [p]\n" + MODEL.replace("[0.5, 0.5]", "[p, 1 - p]")
    with pytest.raises(InputError, match="linear scale"):
        results_of("{likelihood: p, scale: ln}", model=model)
    assert verdicts_of("likelihood: -inf", model=model) == ["wrong"]


def test_a_formula_may_be_claimed_for_a_number():
    claims = ["{forward: p, t: 1, state: A}", "{forward: 0.3p + 0.3(1 - p), t: 1, state: A}"]
    assert verdicts_of(*claims, model="parameters: [p]\n" + MODEL) == ["wrong", "exact"]


def test_a_symbolic_model_has_constant_cells_too():
    model = "parameters: [p]\n" + MODEL.replace("[0.5, 0.5]", "[p, 1 - p]")
    # 0.8 x 0.6 + 0.2 x 0.2
    claims = [f"{{backward: {printed}, t: 2, state: A}}" for printed in ("0.52", "0.5", "0.052")]
    assert [only(claim, model).verdict for claim in claims] == ["exact", "rounded", "wrong"]
