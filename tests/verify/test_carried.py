"""Which values are worked from printed ones, and which are traced to an error."""

import pytest

from tests.examples import MODEL, THIRDS, coin, pasted, results_of, verdicts_of

ROUNDED = "{forward: [0.32, 0.30], t: 1}"
FROM_ROUNDED = "{forward: 0.35815, t: 2, state: A}"  # (0.32 x 0.85 + 0.30 x 0.35) x 0.95


def last(*claims, model=THIRDS):
    return verdicts_of(*claims, model=model)[-1]


def origins(*claims, model=MODEL):
    """For each wrong value, as printed, the one that it is traced to."""
    wrong = [r for r in results_of(*claims, model=model) if r.verdict == "wrong"]
    return {r.printed: r.follows and r.follows.printed for r in wrong}


def test_inputs_come_from_the_nearest_claim_above_or_else_below():
    finer = "{forward: [0.317, 0.300], t: 1}"
    assert last(finer, ROUNDED, FROM_ROUNDED) == "carried"
    assert last(ROUNDED, finer, FROM_ROUNDED) == "wrong"
    spacer = "best_path: A A"
    assert verdicts_of(ROUNDED, spacer, FROM_ROUNDED, finer, model=THIRDS)[3] == "carried"
    assert verdicts_of(FROM_ROUNDED, ROUNDED, finer, model=THIRDS)[0] == "carried"


def test_inputs_come_first_from_the_same_table():
    table = "forward: [[0.32, 0.30], [0.35815, ?]]"
    assert last("{forward: [0.317, 0.300], t: 1}", table) == "carried"


def test_a_value_is_copied_only_from_above():
    short, copy = "likelihood: 0.46", "{likelihood: -0.77653, scale: ln}"  # ln 0.46
    assert verdicts_of(short, copy, model=THIRDS) == ["rounded", "carried"]
    assert verdicts_of(copy, short, model=THIRDS) == ["wrong", "rounded"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("{filtered: 0.51, t: 1, state: A}", "{forward: 0.5100, t: 1, state: A, normalized: true}"),
        ("{prefix_likelihood: 0.62, t: 1}", "{likelihood: 0.6200, t: 1}"),
        ("{likelihood: -1.1, scale: log2}", "likelihood: 0.46652"),
        (
            "{reestimated_initial: 0.6, state: A}",
            "{reestimated_initial: 0.6000, state: A, iteration: 1}",
        ),
    ],
)
def test_a_cell_is_known_under_each_of_its_names(first, second):
    assert last(first, second) == "carried"
    assert last(second) == "wrong"


def test_different_cells_are_not_copies_of_each_other():
    second = "{reestimated_initial: 0.6000, state: A, iteration: 2}"
    assert last("{reestimated_initial: 0.6, state: A}", second) == "close"
    assert origins("{filtered: 0.7500, t: 1, state: A}", "{forward: 0.75, t: 1, state: A}") == {
        "0.75": None
    }
    scaled = "{viterbi: 0.75, t: 1, state: A, normalized: true}"
    assert origins("{filtered: 0.900, t: 1, state: A}", scaled.replace("75", "90")) == {
        "0.900": None,
        "0.90": None,
    }


def test_cutting_off_is_allowed_only_in_a_table_that_cuts_off():
    # From 0.31 and 0.30, the next cell is 0.350075.
    assert last("forward: [[0.31, 0.30], [0.3500, ?]]") == "carried"
    # From 0.32 and 0.30, it is 0.35815.
    assert last("forward: [[0.32, 0.30], [0.35, ?]]") == "close"


def test_the_rest_of_the_table_must_fit_the_same_working():
    # From the first row, the second is 0.35815 and 0.10935. Truly it is 0.35546 and 0.10913.
    assert verdicts_of("forward: [[0.32, 0.30], [0.35815, 0.10935]]", model=THIRDS)[2] == "carried"
    assert verdicts_of("forward: [[0.32, 0.30], [0.35815, 0.10913]]", model=THIRDS)[2] == "close"


@pytest.mark.parametrize(("zero", "scale"), [("0.0", "linear"), ("-inf", "ln")])
def test_a_printed_zero_is_an_input(zero, scale):
    first = f"{{forward: {zero}, t: 1, state: B, scale: {scale}}}"
    assert origins(first, "{forward: 0.096, t: 2, state: A}")["0.096"] == zero  # 0.3 x 0.8 x 0.4


@pytest.mark.parametrize("printed", ["-0.1", "-inf"])
def test_what_is_no_weight_is_no_input(printed):
    first = f"{{forward: {printed}, t: 1, state: B}}"
    # (0.3 x 0.8 - 0.1 x 0.3) x 0.4
    assert origins(first, "{forward: 0.084, t: 2, state: A}")["0.084"] is None


def test_each_of_several_sequences_is_worked_on_its_own():
    model = THIRDS.replace("observations: x x", "sequences: [y, x x]")
    first, second = (claim.replace("}", ", sequence: 2}") for claim in (ROUNDED, FROM_ROUNDED))
    assert last(first, second, model=model) == "carried"
    assert last("likelihood: 0.47", model=model) == "wrong"


@pytest.mark.parametrize(
    ("unprinted", "verdict"), [(0, "carried"), (150, "carried"), (201, "close")]
)
def test_in_a_long_sequence_working_bridges_at_most_200_unprinted_values(unprinted, verdict):
    later = f"{{forward: {0.35 * 0.9 ** (unprinted + 1):.4e}, t: {11 + unprinted}, state: A}}"
    assert last("{forward: 0.35, t: 10, state: A}", later, model=coin(300)) == verdict


def test_neighbouring_steps_are_carried_in_a_very_long_sequence():
    assert last("forward: {10: [0.35], 11: [0.315]}", model=coin(2001)) == "carried"


def test_a_value_follows_the_first_of_its_wrong_inputs():
    # (0.40 x 0.8 + 0.25 x 0.3) x 0.4
    assert origins("forward: [[0.40, 0.25], [0.158, ?], [?, ?]]")["0.158"] == "0.40"


def test_the_recipe_with_the_fewest_wrong_inputs_is_believed():
    # 0.47 is the sum of a rounded column; the wrong backward column gives it too.
    claims = ["{forward: [0.36, 0.11], t: 2}", "{backward: [0.90000, 0.61667], t: 1}"]
    result = results_of(*claims, "likelihood: 0.47000", model=THIRDS)[-1]
    assert (result.verdict, result.follows) == ("carried", None)
    assert last("likelihood: 0.47001", claims[0], "{likelihood: -0.7550, scale: ln}") == "carried"


def test_an_exact_copy_outranks_a_near_miss():
    claims = ["{forward: [0.401, 0.200], t: 2}", "likelihood: 0.6000", "likelihood: 0.600"]
    assert origins(*claims, model=THIRDS)["0.600"] == "0.6000"


def test_a_near_miss_follows_the_first_of_its_wrong_inputs():
    claims = ["{forward: 0.4, t: 1, state: A}", "{forward: 0.2, t: 1, state: B}"]
    # Truly 0.108 and 0.104; from these, B is (0.4 x 0.2 + 0.2 x 0.7) x 0.8 = 0.176.
    traced = origins(*claims, "{forward: [0.1081, 0.1761], t: 2}")
    assert (traced["0.1081"], traced["0.1761"]) == (None, "0.4")


def test_an_absurd_logarithm_is_no_input():
    first = "{forward: -1e9, t: 1, state: B, scale: log2}"
    assert origins(first, "{forward: 0.096, t: 2, state: A}")["0.096"] is None


def test_noise_comes_before_carried():
    model = f"layers: [[a]]\ninitial: [0.8{'9' * 14}4]\n"
    assert last("forward: [[0.90]]", f"likelihood: {0.9:.15f}", model=model) == "noise"


def test_noise_is_noise_even_if_wrong_inputs_give_it_too():
    model = "layers: [[a, b]]\ninitial: [0.45, 0.449999999999994]\n"
    assert last("forward: [[0.60, 0.30]]", "likelihood: 0.90000000000000", model=model) == "noise"


@pytest.mark.parametrize(
    ("printed", "origin"), [("0.1398", "0.4"), ("0.1402", "0.4"), ("0.1403", None)]
)
def test_a_value_within_two_units_of_the_working_follows_it(printed, origin):
    claims = ["{forward: 0.4, t: 1, state: A}", f"{{forward: {printed}, t: 2, state: A}}"]
    assert origins(*claims)[printed] == origin  # (0.4 x 0.8 + 0.1 x 0.3) x 0.4 is 0.1400


@pytest.mark.parametrize(("printed", "origin"), [("0.820", None), ("0.821", "0.91")])
def test_a_value_within_ten_units_of_the_truth_is_not_traced(printed, origin):
    claims = ["{forward: 0.91, t: 1, state: A}", f"{{forward: {printed}, t: 2, state: A}}"]
    assert origins(*claims, model=coin(2))[printed] == origin  # 0.81 truly, and 0.819 by hand


@pytest.mark.parametrize(
    ("name", "rows"),
    [("forward", "0.500 0.451 0.407 ?"), ("backward", "0.407 0.451 0.500 ?")],
)
def test_a_chain_of_near_misses_is_traced_to_its_start(name, rows):
    table = pasted(name, "t A\n" + "\n".join(f"{t} {v}" for t, v in enumerate(rows.split(), 1)))
    assert origins(table, model=coin(4)) == {"0.500": None, "0.451": "0.500", "0.407": "0.500"}


@pytest.mark.parametrize(
    ("model", "claim"),
    [
        (MODEL + "pseudocount: 1\n", "reestimated_initial: [0.7299, 0.2701]"),
        (MODEL + "update: [emission]\n", "reestimated_initial: [0.7299, 0.2701]"),
        (
            MODEL.replace("initial: [0.5, 0.5]", "prior: [0.9, 0.1]"),
            "reestimated_initial: [0.890, 0.110]",
        ),
        (
            MODEL.replace("[[0.8, 0.2], [0.3, 0.7]]", "[[0.7, 0.2], [0.1, 0.6]]")
            + "final: [0.1, 0.3]\n",
            "{reestimated_transition: 0.728, state: A, to: A}",
        ),
    ],
    ids=["pseudocount", "update", "prior", "final"],
)
def test_the_plain_baum_welch_formulas_are_no_excuse_where_they_do_not_apply(model, claim):
    assert set(verdicts_of(claim, model=model)) == {"wrong"}


def test_past_14_digits_what_is_no_noise_may_still_be_carried():
    assert last(ROUNDED, FROM_ROUNDED.replace("0.35815", "0.358150000000000")) == "carried"
