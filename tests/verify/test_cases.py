"""Small files, each of a kind that is easy to misjudge."""

from pathlib import Path

import pytest

from exacthmm import load
from exacthmm.verify import verify_example


def results(name):
    return verify_example(load(Path(__file__).with_name("cases") / f"{name}.yaml")).results


@pytest.mark.parametrize(
    ("name", "failures"),
    [
        ("last-digit", [("close", "0.0977")]),
        ("no-working-shown", [("close", "0.0773")]),
        ("guess", [("wrong", "0.8")]),
        ("zeros", [("wrong", f"{n}/1953125") for n in (38897, 30978, 7919)]),
        ("wrong-working", [("wrong", "0.108")] * 2),
    ],
)
def test_a_misprint_fails_with_its_correction(name, failures):
    assert [(r.verdict, r.correction) for r in results(name) if r.fails] == failures


@pytest.mark.parametrize("name", ["honest-each-cell", "honest-products", "honest-log-table"])
def test_rounding_on_the_way_is_not_accused(name):
    assert {(r.verdict, r.cause) for r in results(name) if r.fails} == {("close", None)}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("parameters-rounded", "parameters-rounded"),
        ("steps-one-low", "steps-shifted"),
        ("move-after-emission", "next-transition-included"),
        ("counted-from-zero", "zero-based"),
        ("sign-dropped-double", "sign-dropped"),
        ("transposed-from-step-2", "transposed-transition"),
        ("start-kept-100-steps", "initial-not-reestimated"),
    ],
)
def test_one_cause_explains_every_error(name, cause):
    assert {(r.verdict, r.cause) for r in results(name) if r.fails} == {("wrong", cause)}


def test_a_path_that_is_rightly_traced_from_a_wrong_table_follows_from_it():
    slip, *later = (result for result in results("path-from-wrong-table") if result.fails)
    assert (slip.label, slip.cause) == ("viterbi(t=2, state=A)", "decimal-slip")
    assert "best_path" in [result.label for result in later]
    assert {result.follows for result in later} == {slip}
