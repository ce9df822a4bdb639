from fractions import Fraction
from itertools import count, product

import pytest
import z3

from exacthmm import HMM
from proofs.tools import smt
from proofs.tools.polynomials import Quotient
from proofs.tools.search import rows, two_step_runs
from proofs.tools.smt import Weight, cases, equal, prove

a, b, c = map(Weight.named, "abc")


def test_a_false_claim_fails_with_a_counterexample():
    with pytest.raises(AssertionError, match="false where"):
        prove(smt.at_most(a, a * b))


def test_cancelling_a_factor_needs_it_to_be_positive():
    cancels = z3.Implies(equal(a * c, b * c), equal(a, b))
    prove(cancels, given=[c.positive])
    with pytest.raises(AssertionError, match="false where"):
        prove(cancels)


@pytest.mark.parametrize("check", [prove, lambda claim, given: cases(lambda: claim, given)])
def test_nothing_follows_from_a_contradiction(check):
    with pytest.raises(AssertionError, match="contradict"):
        check(z3.BoolVal(True), [a.positive, z3.Not(a.positive)])


def test_unknown_is_a_failure(monkeypatch):
    monkeypatch.setattr(smt, "PATIENCE", 50)
    x, y, z = z3.Ints("x y z")
    fermat = x * x * x + y * y * y != z * z * z
    with pytest.raises(AssertionError, match="gave up"):
        prove(fermat, given=[x > 0, y > 0, z > 0])


def test_cases_reach_every_outcome_once():
    seen = []

    def ranks():
        seen.append(tuple(sum(x < y for x in (a, b, c)) for y in (a, b, c)))
        return z3.BoolVal(True)

    assert cases(ranks) == len(set(seen)) == 13  # the orders of three things, with ties


def test_one_bad_case_is_enough():
    with pytest.raises(AssertionError, match="false where"):
        cases(lambda: z3.BoolVal(not (a == b and b < c and not a)))


def test_a_function_that_does_not_repeat_itself_is_refused():
    calls = count()
    with pytest.raises(AssertionError, match="repeat"):
        cases(lambda: z3.BoolVal((b if next(calls) else a) < c or True))


def test_quotients_compare_by_value():
    assert Quotient(1, 2) == Quotient(2, 4) != Quotient(2, 3)


def test_the_reductions_of_the_search_lose_no_table_of_masses():
    def masses(run):
        table = tuple(run.enumerate().paths().values())
        return min(table, table[::-1])  # relabelling two states reverses the table

    moves = rows(2, 2)
    assert moves == [(0, 1), (Fraction(1, 2), Fraction(1, 2)), (1, 0)]
    unreduced = {
        masses(HMM(initial, transition, emission).observe(observations))
        for initial, *transition in product(moves, repeat=3)
        for emission in product(rows(4, 2), repeat=2)
        for observations in ([2, 2], [3, 1])
    }
    assert {masses(run) for run in two_step_runs(2, 2)} == unreduced - {(0, 0, 0, 0)}
