"""Each cell formula against the textbook's, on a sheet whose printed values are unrelated."""

import random
from fractions import Fraction

import numpy as np
import pytest

from exacthmm.core.numbers.rounding import Rounding
from exacthmm.core.problem import Query
from exacthmm.errors import InputError, TooLargeError
from exacthmm.files.loading import parse
from exacthmm.quantities import QUANTITIES
from exacthmm.quantities.expressions import Cell
from exacthmm.quantities.sheet import Sheet, Worked
from exacthmm.quantities.workings import Workings
from tests.examples import MODEL, with_claims


def tenths(*numerators):
    return np.array(numerators) * Fraction(1, 10)


START, END, MOVE = tenths(5, 5), tenths(1, 3), tenths([8, 2], [3, 7])
X, Y = tenths(6, 2), tenths(4, 8)  # the sequence is x y x
ENDING = MODEL + "final: [0.1, 0.3]\n"
PRIOR = MODEL.replace("initial", "prior")


def cell(name, *indices, **qualifiers):
    """What is printed for a cell: an arbitrary number, and always the same one."""
    seed = repr((name, Query(*indices, **qualifiers)))
    return Fraction(random.Random(seed).randrange(100, 1000), 1000)


def column(name, t, normalized=False):
    return np.array([cell(name, t, state, normalized=normalized) for state in "AB"])


def grid(name, t=None, axis="to", names="AB", **rest):
    return np.array([[cell(name, t, i, **{axis: j}, **rest) for j in names] for i in "AB"])


def shares(values):
    return values / values.sum()


def rows_as_shares(matrix):
    return np.array([shares(row) for row in matrix])


def best_arrival(values):
    return (values * MOVE.T).max(axis=1)


def sheet_of(model=MODEL, places=3, scale="linear", **options):
    problem = parse(with_claims("likelihood: 1", model=model)).problem
    rounding = Rounding(places=places, scale=scale, half_up=True)
    return Sheet(Workings(problem), lambda *_: rounding, **options)


def worked(name, query, model=MODEL, only=""):
    """The cells that each formula gives, when all is printed whose name starts with `only`."""

    def printed(at):
        return Worked(cell(at.name, **vars(at.query))) if at.name.startswith(only) else None

    sheet, quantity = sheet_of(model, 40, printed=printed), QUANTITIES[name]
    cells = map(quantity.cell, quantity.cells(sheet.workings.problem, query))
    by_cell = [[way.value for _, way in sheet.each_way(at)] for at in cells]
    return [list(values) for values in zip(*by_cell, strict=True)]


def value(sheet, name, query):
    return sheet.evaluate(Cell(name, query)).value


def forward(sheet, t):
    return [value(sheet, "forward", Query(t, state)) for state in "AB"]


def flat(tables):
    return [np.ravel(table).tolist() for table in tables]


LIKELIHOOD = cell("likelihood")
FILTERED = [
    shares(column("filtered", 1) @ MOVE * Y),
    shares(column("forward", 2)),
    shares(column("unnormalized_filtered", 2)),
    shares(column("predicted", 2) * Y),
]
PREFIX = [column("forward", 2).sum(), cell("scale_factor", 1) * cell("scale_factor", 2)]
JOINT = column("forward", 2) * column("backward", 2)
SCALED_JOINT = column("filtered", 2) * column("backward", 2, True)
SCALED_BACK = MOVE @ (Y * column("backward", 2, True))
EDGES = np.outer(column("forward", 1), Y * column("backward", 2)) * MOVE
PATH = ("A", "B", "A")
FORMULAS = [
    ("forward", Query(1), [START * X]),
    ("forward", Query(2), [column("forward", 1) @ MOVE * Y]),
    ("forward", Query(2, normalized=True), FILTERED),
    ("filtered", Query(2), FILTERED),
    ("predicted", Query(1), [START]),
    ("predicted", Query(3), [column("filtered", 2) @ MOVE]),
    ("unnormalized_filtered", Query(3), [column("filtered", 2) @ MOVE * X]),
    ("scale_factor", Query(2), [
        column("filtered", 1) @ MOVE @ Y,
        cell("prefix_likelihood", 2) / cell("prefix_likelihood", 1),
    ]),
    ("prefix_likelihood", Query(2), PREFIX),
    ("likelihood", Query(2), PREFIX),
    ("likelihood", Query(), [
        column("forward", 3) @ END,
        (START * X) @ column("backward", 1),
        PREFIX[1] * cell("scale_factor", 3) * (column("filtered", 3) @ END),
    ]),
    ("backward", Query(3), [END]),
    ("backward", Query(1), [MOVE @ (Y * column("backward", 2))]),
    ("backward", Query(1, normalized=True), [
        shares(SCALED_BACK),
        shares(column("backward", 1)),
        shares(column("unnormalized_backward", 1)),
    ]),
    ("unnormalized_backward", Query(1), [SCALED_BACK]),
    ("unnormalized_backward", Query(2), [MOVE @ (X * column("backward", 3))]),
    ("unnormalized_smoothed", Query(2), [SCALED_JOINT]),
    ("unnormalized_smoothed", Query(3), [column("filtered", 3) * column("backward", 3)]),
    ("smoothed", Query(2), [
        shares(JOINT),
        JOINT / LIKELIHOOD,
        shares(SCALED_JOINT),
        shares(column("unnormalized_smoothed", 2)),
    ]),
    ("pairwise", Query(1), [shares(EDGES), EDGES / LIKELIHOOD]),
    ("viterbi", Query(2), [best_arrival(column("viterbi", 1)) * Y]),
    ("viterbi", Query(2, normalized=True), [
        shares(best_arrival(column("viterbi", 1, True)) * Y),
        shares(column("viterbi", 2)),
    ]),
    ("viterbi_message", Query(1), [column("filtered", 1)]),
    ("viterbi_message", Query(2), [best_arrival(column("viterbi_message", 1)) * Y]),
    ("best_path_probability", Query(), [max(column("viterbi", 3) * END)]),
    ("best_path_posterior", Query(), [cell("best_path_probability") / LIKELIHOOD]),
    ("path_posterior", Query(path=PATH), [
        cell("path_probability", path=PATH) / LIKELIHOOD,
        START[0] * X[0] * MOVE[0, 1] * Y[1] * MOVE[1, 0] * X[0] * END[0] / LIKELIHOOD,
    ]),
    ("reestimated_initial", Query(iteration=0), []),
]  # fmt: skip


@pytest.mark.parametrize(("name", "query", "expected"), FORMULAS)
def test_inference(name, query, expected):
    assert worked(name, query, ENDING) == flat(expected)


def test_a_prior_is_step_0():
    assert worked("forward", Query(0), PRIOR) == flat([START])
    assert worked("forward", Query(1), PRIOR) == flat([START @ MOVE * X])
    for model in (PRIOR, PRIOR.replace("x y x", "x")):
        assert worked("backward", Query(0), model) == flat([MOVE @ (X * column("backward", 1))])


def test_each_step_has_its_own_matrix_and_states():
    model = "layers: [[s], [a, b], [t]]\nedges: [{s: {a: 2, b: 3}}, {a: {t: 5}, b: {t: 7}}]\n"
    a, b = (cell("forward", 2, state) for state in "ab")
    assert worked("forward", Query(2), model) == flat([cell("forward", 1, "s") * np.array([2, 3])])
    assert worked("forward", Query(3), model) == [[5 * a + 7 * b]]
    end = cell("backward", 3, "t")
    assert worked("backward", Query(2), model) == [[5 * end, 7 * end]]
    assert worked("pairwise", Query(2), model)[0] == shares(np.array([5 * a, 7 * b])).tolist()


@pytest.mark.parametrize("iteration", [None, 1])
def test_one_training_step(iteration):
    query = Query(iteration=iteration)
    first, second, third = (column("smoothed", t) for t in (1, 2, 3))
    moves = grid("pairwise", 1) + grid("pairwise", 2)
    assert worked("reestimated_initial", query) == flat([first])
    assert worked("reestimated_transition", query) == flat(
        [moves / (first + second)[:, None], rows_as_shares(moves)]
    )
    assert worked("reestimated_emission", query) == flat(
        [rows_as_shares(np.column_stack([first + third, second]))]
    )


def test_a_training_step_counts_pseudocounts_and_every_sequence():
    moves = grid("pairwise", 1) + grid("pairwise", 2) + 1
    model = MODEL + "pseudocount: {transition: 1, emission: 0}\n"
    assert worked("reestimated_transition", Query(), model)[1:] == flat([rows_as_shares(moves)])
    model = MODEL.replace("observations: x y x", "sequences: [x y, y]")
    starts = [[cell("smoothed", 1, state, sequence=n) for state in "AB"] for n in (1, 2)]
    assert worked("reestimated_initial", Query(), model) == flat([np.sum(starts, axis=0) / 2])


def test_after_a_training_step_the_parameters_are_the_printed_reestimates():
    start = np.array([cell("reestimated_initial", state=state, iteration=1) for state in "AB"])
    x, _ = grid("reestimated_emission", axis="symbol", names="xy", iteration=1).T
    assert worked("forward", Query(1, iteration=1)) == flat([start * x])


@pytest.mark.parametrize("iteration", [2, 21])
def test_a_later_training_step_starts_from_the_printed_model(iteration):
    before = {"iteration": iteration - 1}
    start = np.array([cell("reestimated_initial", state=state, **before) for state in "AB"])
    move = grid("reestimated_transition", **before)
    x, y = grid("reestimated_emission", axis="symbol", names="xy", **before).T
    paths = np.outer(start * x, y) * move
    model, query = MODEL.replace("x y x", "x y"), Query(iteration=iteration)
    for name, due in (
        ("initial", shares(paths.sum(axis=1))),
        ("transition", rows_as_shares(paths)),
    ):
        first = worked(f"reestimated_{name}", query, model, only="reestimated")[0]
        assert np.abs(first - np.ravel(due)).max() < 1e-35  # the unprinted cells have 40 places
    assert worked("reestimated_initial", Query(iteration=22), model) == []


def test_unprinted_values_are_rounded_as_they_are_worked():
    # 0.108 and 0.104 become 0.11 and 0.10, which give 0.0708 and 0.0184.
    table = sheet_of(places=2).table(QUANTITIES["forward"], Query())
    assert [list(map(str, row)) for row in table] == [
        ["0.30", "0.10"],
        ["0.11", "0.10"],
        ["0.07", "0.02"],
    ]
    assert sheet_of(places=2).table(QUANTITIES["forward"], Query(2)) == table[1]
    assert value(sheet_of(places=2), "path_probability", Query(path=PATH)) == Fraction(1, 100)


def test_rounded_logarithms_stand_for_their_powers():
    sheet = sheet_of(MODEL.replace("[0.5, 0.5]", "[1, 0]"), places=0, scale="log2")
    assert forward(sheet, 1) == [Fraction(1, 2), 0]  # log2 0.6 is -0.74


def test_a_column_rounded_to_zeros_cannot_be_normalised():
    sheet = sheet_of(places=0)
    assert forward(sheet, 2) == [0, 0]
    with pytest.raises(InputError, match="only zeros to divide by in `smoothed`"):
        sheet.table(QUANTITIES["smoothed"], Query())


def test_a_formula_that_divides_by_zero_gives_way_to_the_next():
    def printed(at):
        return Worked(Fraction(at.name != "forward"), frozenset([at.name]))

    sheet = sheet_of(printed=printed)
    results = sheet.each_way(Cell("smoothed", Query(2, "A")))
    assert [way for _, way in results] == [
        (0, {"forward", "backward", "likelihood"}),
        (Fraction(1, 2), {"filtered", "backward"}),
        (Fraction(1, 2), {"unnormalized_smoothed"}),
    ]


def test_the_budget_counts_unprinted_values():
    assert value(sheet_of(budget=3), "forward", Query(2, "A")) == Fraction(108, 1000)
    with pytest.raises(TooLargeError):
        value(sheet_of(budget=2), "forward", Query(2, "A"))


def coin(steps):
    return (
        f"states: [A]\nsymbols: [x, y]\ninitial: [1]\ntransition: [[1]]\n"
        f"emission: [[0.5, 0.5]]\nobservations: {'x' * steps}\n"
    )


@pytest.mark.parametrize(("name", "t", "halvings"), [("forward", 300, 300), ("backward", 1, 299)])
def test_a_long_run_of_unprinted_steps(name, t, halvings):
    sheet = sheet_of(coin(300), places=300)
    assert value(sheet, name, Query(t, "A")) == Fraction(1, 2**halvings)
    with pytest.raises(TooLargeError, match="steps to work by hand"):
        value(sheet_of(coin(2001)), name, Query(t, "A"))
