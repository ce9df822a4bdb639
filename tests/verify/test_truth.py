"""True values are found however their cells are asked for."""

from fractions import Fraction

from exacthmm.core.problem import Query
from exacthmm.files.loading import parse
from exacthmm.quantities import QUANTITIES
from exacthmm.quantities.lookup import Tables
from exacthmm.verify import verify_example
from tests.examples import MODEL, verdicts_of, with_claims


def tables_of(steps, table):
    """Tables that note which steps are computed, None being all of them."""
    problem = parse(with_claims("likelihood: 1", model=MODEL.replace("x y x", "x" * steps))).problem
    computed = []

    def compute(quantity, query):
        computed.append(query.t)
        return table if query.t is None or table is None else table[query.t - 1]

    tables = Tables(problem, compute)
    return lambda t: tables.cell(QUANTITIES["scale_factor"], Query(t)), computed


def test_a_short_table_is_computed_once():
    cell, computed = tables_of(64, range(1, 65))
    assert [cell(t) for t in (5, 6, 5)] == [5, 6, 5]
    assert computed == [None]


def test_a_long_table_is_computed_whole_only_for_a_fourth_step():
    cell, computed = tables_of(65, range(1, 66))
    assert [cell(t) for t in (5, 5, 6, 7, 8, 9)] == [5, 5, 6, 7, 8, 9]
    assert computed == [5, 6, 7, None]


def test_a_mistake_may_give_a_short_table_or_none():
    cell, _ = tables_of(3, [Fraction(1), Fraction(2)])
    assert [cell(2), cell(3)] == [2, None]
    cell, _ = tables_of(3, None)
    assert cell(1) is None


def test_steps_outside_the_usual_table():
    model = MODEL.replace("initial", "prior")
    claims = ["{filtered: [0.5, 0.5], t: 0}", "{edge_weight: 0.16, t: 2, state: A, to: B}"]
    claims += ["{state_distribution: 0.55, t: 1, state: A}"]
    assert set(verdicts_of(*claims, model=model)) == {"exact"}


def test_a_likelihood_up_to_a_step_leaves_out_the_end_weights():
    claims = ["{likelihood: 0.4, t: 1}", "{likelihood: 0.08944, t: 3}", "likelihood: 0.04472"]
    assert verdicts_of(*claims, model=MODEL + "final: [0.5, 0.5]\n") == ["exact"] * 3


def test_a_report_is_checked_against_every_path():
    report = verify_example(parse(with_claims("{forward: 0.0706, t: 3, state: A}")))
    assert (report.ok, report.counts, report.enumerated_paths) == (True, {"rounded": 1}, 2**3)


def test_nothing_is_enumerated_where_nothing_is_claimed():
    report = verify_example(parse(with_claims("{forward: [?, ?], t: 1}")))
    assert (report.ok, report.enumerated_paths) == (False, 0)
