"""`close`: what rounding along the way could give. test_rates.py tries it on whole tables."""

import pytest

from tests.examples import THIRDS, coin, results_of, verdicts_of


@pytest.mark.parametrize(
    ("printed", "verdict"),
    # Truly 0.464583. By hand to two places, the last column is 0.36 and 0.11.
    [("0.47", "close"), ("0.45", "close"), ("0.470", "close"), ("0.4700", "wrong")],
)
def test_the_bound_follows_the_printed_precision(printed, verdict):
    assert verdicts_of(f"likelihood: {printed}", model=THIRDS) == [verdict]


def test_a_close_value_fails_with_its_correction_and_no_cause():
    (result,) = results_of("likelihood: 0.47", model=THIRDS)
    assert (result.fails, result.correction, result.cause) == (True, "0.46", None)


def test_rounding_excuses_no_more_than_5_percent_or_one_unit():
    # To two places: 0.81 0.73 0.66 0.59 0.53 0.48 0.43 0.39 0.35 0.32, and truly 0.3138.
    assert verdicts_of("likelihood: 0.32", model=coin(11)) == ["close"]
    # To two places it never falls below 0.05, whose 0.045 is rounded up again. Truly 0.005.
    assert verdicts_of("likelihood: 0.05", model=coin(50)) == ["wrong"]


def test_where_nothing_could_be_rounded_nothing_is_close():
    assert verdicts_of("likelihood: 0.811", "likelihood: 0.809", model=coin(2)) == ["wrong"] * 2


def test_logarithms_are_rounded_as_logarithms():
    # ln 0.87 is -0.1393, so 30 steps give -4.178, and -4.2 by hand to two places.
    assert verdicts_of("{likelihood: -4.20, scale: ln}", model=coin(30, 0.87)) == ["close"]
    assert verdicts_of("{likelihood: -4.2000, scale: ln}", model=coin(30, 0.87)) == ["wrong"]


def test_a_logarithm_may_be_taken_of_a_rounded_value():
    # 0.15^3 is 0.003375, whose ln is -5.6914. That of 0.0034 is -5.6840.
    claims = [f"{{likelihood: {printed}, scale: ln}}" for printed in ("-5.6840", "-5.6850")]
    assert [verdicts_of(claim, model=coin(3, 0.15)) for claim in claims] == [["close"], ["wrong"]]


def test_the_bound_on_a_share_does_not_double_at_each_step():
    model = THIRDS.replace("x x", "x y x x y " * 8)
    (right,) = results_of("{filtered: 0.1000, t: 40, state: B}", model=model)
    two_percent_off = f"{{filtered: {float(right.true) * 1.02:.4f}, t: 40, state: B}}"
    assert verdicts_of(two_percent_off, model=model) == ["wrong"]


def test_a_fraction_claims_equality_and_is_never_close():
    assert verdicts_of("likelihood: 47/100", model=THIRDS) == ["wrong"]
