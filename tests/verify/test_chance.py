"""When a matching mistake is named, with made-up catalogues so that the chance can be worked out.

One value matches by chance with probability 3/4 x (its last digit) / (the neighbourhood's reach),
for each candidate there. So 1 in 30 needs a reach of 22.5 units a candidate.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from exacthmm.errors import InputError
from exacthmm.mistakes import CATALOGUE, Mistake
from exacthmm.mistakes.mistake import Answer
from exacthmm.verify import causes
from tests.enclosures import Scripted
from tests.examples import MODEL, results_of

exactly = np.vectorize(Fraction, otypes=[object])


def gives(numbers, scale="linear", factor=1):
    """A way of going wrong that gives these numbers, whatever is asked."""
    return lambda question: Answer(exactly(numbers).tolist(), scale, Fraction(factor))


def answers(table):
    return lambda question: Answer(table, "linear")


@pytest.fixture
def named(monkeypatch):
    """The causes of the wrong values, if the catalogue holds only the given mistakes."""

    def named(model, *claims, **variants):
        ids = {name.replace("_", "-"): variant for name, variant in variants.items()}
        catalogue = {
            id: replace(CATALOGUE.get(id, Mistake(id, "", ())), variants=(variant,))
            for id, variant in ids.items()
        }
        monkeypatch.setattr(causes, "CATALOGUE", catalogue)
        return [r.cause for r in results_of(*claims, model=model) if r.verdict == "wrong"]

    return named


def layer(*weights):
    """One step, whose forward values are `weights`."""
    return f"layers: [{list('abcdefghij'[: len(weights)])}]\ninitial: {list(weights)}\n"


def uniform(states, steps):
    row = [f"1/{states}"] * states
    return (
        f"states: {list('ABC'[:states])}\nsymbols: [x, y]\ninitial: {row}\n"
        f"transition: {[row] * states}\nemission: {[[0.5, 0.5]] * states}\n"
        f"observations: {('xy' * steps)[:steps]}\n"
    )


@pytest.mark.parametrize(
    ("true", "printed", "cause"),
    [
        ("0.2775", "0.300", "slip"), ("0.2776", "0.300", None),
        ("0.3225", "0.300", "slip"), ("0.3224", "0.300", None),
        ("9", "0.045", "slip"), ("9", "0.044", None), ("9", "-0.045", "slip"),
        ("9", "-0.044", None), ("9", "45/91", "slip"), ("9", "44/91", None), ("9", "0.000", None),
    ],
)  # fmt: skip
def test_one_value_must_be_far_from_the_truth_and_from_0(named, true, printed, cause):
    assert named(layer(true), f"likelihood: {printed}", slip=gives(printed)) == [cause]


def test_minus_infinity_says_too_little(named):
    assert named(layer(9), "{likelihood: -inf, scale: ln}", slip=gives(0, "ln")) == [None]


@pytest.mark.parametrize(
    ("rival", "cause"),
    [
        (gives("0.255"), None),
        (gives("0.33"), None),
        (gives("2.55", factor="0.1"), None),
        (gives("0.254"), "slip"),  # out of reach
        (gives("0.2801"), "slip"),  # prints like the other rival
        (gives("0.345"), "slip"),  # the truth
        (gives(0, "ln"), "slip"),
    ],
)
def test_a_reach_of_45_units_has_room_for_two_candidates(named, rival, cause):
    mistakes = {"slip": gives("0.3"), "other": gives("0.28"), "rival": rival}
    assert named(layer("0.345"), "likelihood: 0.300", **mistakes) == [cause]


def test_the_rivals_of_a_fraction(named):
    mistakes = {"slip": gives("45/91"), "rival": gives("44/91")}
    assert named(layer(9), "likelihood: 45/91", **mistakes) == [None]


@pytest.mark.parametrize(
    ("claim", "cells", "cause"),
    [
        # 0.015 has a chance of 1/10, and a further 0.009 multiplies that by 2 x 1/6.
        ("forward: #", ["0.009", "0.015"], "slip"),
        ("forward: #", ["0.008", "0.015"], None),
        ("forward: #", ["0.001", "0.045"], "slip"),
        ("forward: #", ["0.000", "0.045"], "slip"),
        # Shares of one step are one piece of evidence: the best of them.
        ("filtered: #", ["0.009", "0.015"], None),
        ("forward: #, normalized: true", ["0.009", "0.015"], None),
        ("filtered: #", ["0.045", "0.009"], "slip"),
        ("filtered: #", ["0.009", "0.045"], "slip"),
    ],
)
def test_further_cells_multiply_the_chance_down(named, claim, cells, cause):
    claim = "{" + claim.replace("#", str([cells])) + "}"
    assert named(layer(9, 9), claim, slip=gives([cells])) == [cause] * 2


ONE_ROW, TWO_ROWS = [["0.009", "0.015"], ["?", "?"]], [["0.009", "?"], ["?", "0.015"]]


@pytest.mark.parametrize("name", ["filtered", "reestimated_transition", "reestimated_emission"])
@pytest.mark.parametrize(("table", "cause"), [(ONE_ROW, None), (TWO_ROWS, "slip")])
def test_each_row_of_shares_is_one_piece_of_evidence(named, name, table, cause):
    slip = gives([["0.009", "0.015"]] * 2)
    assert named(uniform(2, 2), f"{name}: {table}", slip=slip) == [cause] * 2


@pytest.mark.parametrize(
    ("wrong", "spoilt", "cause"),
    [
        (["0.045"], 3, "slip"),
        (["0.045"], 4, None),
        (["0.090"], 4, "slip"),
        (["0.045", "0.001"], 7, "slip"),
        (["0.045", "0.001"], 8, None),
    ],
)
def test_four_spoilt_cells_for_each_explained_double_the_chance(named, wrong, spoilt, cause):
    model, claim = layer(*[9] * (len(wrong) + spoilt)), f"forward: {[wrong + ['9.000'] * spoilt]}"
    assert named(model, claim, slip=gives([wrong + ["1"] * spoilt])) == [cause] * len(wrong)


def test_the_mistake_that_best_explains_the_table_wins(named):
    model, claim = layer(9, 9, 9), "forward: [[0.500, 0.600, 9.000]]"
    whole = gives([["0.5", "0.6", "9"]])
    for worse in (["0.5", "9", "9"], ["0.5", "0.6", "1"]):
        assert named(model, claim, worse=gives([worse]), whole=whole) == ["whole"] * 2
    spoiling = {"worse": gives([["0.5", "9", "1"]]), "whole": gives([["0.5", "0.6", "1"]])}
    assert named(model, claim, **spoiling) == ["whole"] * 2


@pytest.mark.parametrize(
    ("forward", "viterbi", "cause"),
    [("?", "?", "slip"), ("9.000", "?", None), ("?", "9.000", None)],
)
def test_a_mistake_proved_in_one_table_is_accepted_in_another(named, forward, viterbi, cause):
    """Unless it would have spoilt a cell of either."""
    claims = [f"forward: [[0.500, {forward}, ?]]", f"viterbi: [[?, {viterbi}, 0.002]]"]
    assert named(layer(9, 9, 9), *claims, slip=gives([["0.5", "1", "0.002"]])) == ["slip", cause]


@pytest.mark.parametrize(
    ("cells", "cause"), [(["0.001", "0.010"], "decimal-slip"), (["0.001", "0.009"], None)]
)
def test_a_decimal_slip_needs_two_digits(named, cells, cause):
    assert named(layer(9, 9), f"forward: {[cells]}", decimal_slip=gives([cells])) == [cause] * 2


COIN = "states: [A]\nsymbols: [x, y]\ninitial: [1]\ntransition: [[1]]\nemission: [[0.9, 0.1]]\n"


@pytest.mark.parametrize(("second", "cause"), [("0.45", "slip"), ("0.7", "follows-earlier-error")])
def test_what_follows_an_error_has_its_cause_if_the_mistake_gives_it_too(named, second, cause):
    model, slip = COIN + "observations: x x\n", gives([["0.5"], [second]])
    assert named(model, "forward: [[0.500], [0.450]]", slip=slip) == ["slip", cause]


def test_a_mistake_may_apply_to_some_steps_of_a_long_table_only(named):
    def slip(question):
        return gives(["0.1234"])(question) if question.query.t in (2, 3) else None

    claims = [f"{{filtered: 0.1234, t: {t}, state: A}}" for t in (1, 2, 3)]
    model = COIN + f"observations: {'x' * 65}\n"
    assert named(model, *claims, slip=slip) == [None, "slip", "slip"]


@pytest.mark.parametrize(
    ("states", "steps", "others", "cause"),
    [
        (2, 5, [], "slip"),
        (2, 5, ["B A A A A"], None),
        (2, 4, [], None),
        (2, 6, ["B A A A A A"], "slip"),
        (2, 6, ["B A A A A A", "A A A A A A", "B A A A A A"], "slip"),  # the truth, and a repeat
    ],
)
def test_a_path_needs_30_wrong_paths_for_each_candidate(named, states, steps, others, cause):
    model = uniform(states, steps).replace("x, y]", "x, y]\nstochastic: false")
    model = model.replace("[[0.5, 0.5]", "[[1, 1]")  # so that staying in A is best
    claimed = "A " * (steps - 1) + "B"
    paths = {f"rival{n}": path for n, path in enumerate(others)} | {"slip": claimed}
    mistakes = {name: answers(tuple(path.split())) for name, path in paths.items()}
    assert named(model, f"best_path: {claimed}", **mistakes) == [cause]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("[B, B], [B, B], [?, ?]", ["slip"] * 4),
        ("[B, B], [B, ?], [?, ?]", [None] * 3),
        ("[B, B], [B, B], [A, ?]", [None] * 4),
        ("[B, B], [B, none], [?, ?]", [None] * 4),
    ],
)
def test_backpointers_need_four_cells_and_none_spoilt(named, rows, expected):
    model = uniform(2, 4).replace("[[0.5, 0.5]", "[[1, 1]") + "stochastic: false\n"
    slip = answers([[(), ()]] + [[("A", "B"), ("B",)]] + [[("B",), ("B",)]] * 2)
    assert named(model, f"backpointer: [[?, ?], {rows}]", slip=slip) == expected


@pytest.mark.parametrize(
    ("claim", "variant", "work"),
    [
        ("likelihood: 0.900", gives("0.9"), 36),  # 9 edges x 4 steps
        ("{likelihood: 0.900, iteration: 2}", gives("0.9"), 36 * 2),
        ("best_path: B B B B", answers(tuple("BBBB")), 36 * 10),
    ],
)
def test_past_a_limit_only_slips_of_notation_are_tried(named, monkeypatch, claim, variant, work):
    model = uniform(3, 4).replace("[[0.5, 0.5]", "[[1, 1]") + "stochastic: false\n"
    monkeypatch.setattr(causes, "_MOST_WORK", work)
    assert named(model, claim, slip=variant) == ["slip"]
    monkeypatch.setattr(causes, "_MOST_WORK", work - 1)
    assert named(model, claim, slip=variant) == [None]
    assert named(model, claim, log_base=variant) == ["log-base"]


def test_words_and_formulas_have_no_cause(named):
    claims = ["likelihood: undefined", "best_path: undefined", "likelihood: p"]
    assert named("parameters: [p]\n" + MODEL, *claims, slip=answers("undefined")) == [None] * 3


def test_a_number_claimed_for_a_formula_has_no_cause(named):
    model = "parameters: [p]\n" + MODEL.replace("[0.5, 0.5]", "[p, 1 - p]")
    model = model.replace("observations: x y x\n", "")
    claim = "{state_distribution: [0.123, ?], t: 1}"
    assert named(model, claim, slip=gives(["0.123", "0.877"])) == [None]


def test_a_mistake_that_cannot_be_computed_explains_nothing(named):
    def refuse(*_):
        raise InputError("no value")

    slip = answers(Scripted(refuse, refuse))
    assert named(layer(9), "{likelihood: 0.123, scale: ln}", slip=slip) == [None]
