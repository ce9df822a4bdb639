"""Planted errors are caught and named; right tables are never accused."""

import itertools
import math
import random
import re

import pytest

from exacthmm import load
from exacthmm.files.loading import example_files, parse
from exacthmm.verify import verify_example
from tests.examples import FIXTURES, pasted, results_of

SEEDS = range(25)
UNITS = (3, -2)


class Worksheet:
    """A random model, and its tables computed in floats by code that shares nothing with ours."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.k = self.random.choice([2, 3])
        self.initial = self.row(self.k)
        self.transition = [self.row(self.k) for _ in range(self.k)]
        self.emission = [self.row(3) for _ in range(self.k)]
        self.seen = [self.random.randrange(3) for _ in range(4)]
        self.model = (
            f"states: {list('ABC'[: self.k])}\ninitial: {self.initial}\n"
            f"transition: {self.transition}\nemission: {self.emission}\nobservations: {self.seen}\n"
        )

    def row(self, size):
        cuts = [0, *sorted(self.random.sample(range(5, 96), size - 1)), 100]
        return [(cuts[i + 1] - cuts[i]) / 100 for i in range(size)]

    def forward(self, transition=None, combine=sum, adjust=lambda t, column: column):
        moves, states, table = transition or self.transition, range(self.k), []
        for t, symbol in enumerate(self.seen):
            before = self.initial
            if t:
                before = [combine(table[-1][i] * moves[i][j] for i in states) for j in states]
            table.append(adjust(t, [before[j] * self.emission[j][symbol] for j in states]))
        return table

    def judge(self, table, name="forward", form="{:.6f}", **qualifiers):
        rows = [" ".join([str(t), *map(form.format, row)]) for t, row in enumerate(table, 1)]
        text = "\n".join([" ".join(["t", *"ABC"[: self.k]]), *rows])
        return results_of(pasted(name, text, **qualifiers), model=self.model)


def wrong(results):
    return [result for result in results if result.verdict == "wrong"]


@pytest.mark.parametrize("seed", SEEDS)
def test_right_tables_are_not_accused(seed):
    sheet = Worksheet(seed)
    for form in ("{:.2f}", "{:.5f}", "{:.3e}", "{:.3g}", "{:.2%}", "{!r}"):
        assert not wrong(sheet.judge(sheet.forward(), form=form))
    for places in (2, 3, 4):
        dropped_zeros = [[round(value, places) for value in row] for row in sheet.forward()]
        assert not wrong(sheet.judge(dropped_zeros, form="{}"))
        by_hand = sheet.forward(adjust=lambda _, column, p=places: [round(v, p) for v in column])
        assert not wrong(sheet.judge(by_hand, form=f"{{:.{places}f}}"))
    logs = [[math.log2(value) for value in row] for row in sheet.forward(combine=max)]
    assert not wrong(sheet.judge(logs, "viterbi", "{:.3f}", scale="log2"))


@pytest.mark.parametrize("seed", SEEDS)
def test_last_digit_is_caught_and_not_explained(seed):
    sheet = Worksheet(seed)
    table, t, state = sheet.forward(), sheet.random.randrange(4), sheet.random.randrange(sheet.k)
    table[t][state] += sheet.random.choice([-4e-6, -3e-6, 3e-6, 4e-6])
    (error,) = (result for result in sheet.judge(table) if result.fails)
    assert (error.statement.query.t, error.statement.query.state) == (t + 1, "ABC"[state])
    assert error.cause is None


@pytest.mark.parametrize("seed", SEEDS)
def test_decimal_slip_and_what_follows_from_it(seed):
    sheet = Worksheet(seed)
    table = sheet.forward(
        adjust=lambda t, column: [column[0] * 10, *column[1:]] if t == 1 else column
    )
    first, *later = wrong(sheet.judge(table, form="{:.10f}"))
    assert (first.statement.query.t, first.cause, first.follows) == (2, "decimal-slip", None)
    assert len(later) == 2 * sheet.k
    assert {(result.cause, result.follows) for result in later} == {
        ("follows-earlier-error", first)
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_one_mistake_explains_the_whole_table(seed):
    sheet = Worksheet(seed)
    transposed = list(zip(*sheet.transition, strict=True))
    natural = [[math.log(value) for value in row] for row in sheet.forward()]
    planted = {
        "transposed-transition": sheet.judge(sheet.forward(transposed)),
        "max-for-sum": sheet.judge(sheet.forward(combine=max)),
        "sum-for-max": sheet.judge(sheet.forward(), "viterbi"),
        "log-base": sheet.judge(natural, form="{:.3f}", scale="log2"),
    }
    if transposed == list(map(tuple, sheet.transition)):
        del planted["transposed-transition"]
    for cause, results in planted.items():
        assert {result.cause for result in wrong(results)} == {cause}


@pytest.mark.parametrize("seed", range(60))
def test_a_misprinted_posterior_is_not_excused_as_carried(seed):
    sheet = Worksheet(seed)
    table = [[value / sum(row) for value in row] for row in sheet.forward()]
    table[sheet.random.randrange(4)][0] += (
        sheet.random.choice([-1, 1]) * sheet.random.randint(3, 9) / 1000
    )
    assert sum(result.fails for result in sheet.judge(table, "filtered", "{:.3f}")) == 1


def test_arbitrary_wrong_numbers_are_seldom_given_a_cause():
    named = tried = 0
    for seed in range(60):
        sheet = Worksheet(seed)
        true = sum(sheet.forward()[-1])
        for digits in (1, 2, 3, 4):
            claim = f"likelihood: {true * sheet.random.uniform(0.3, 3):.{digits - 1}e}"
            errors = wrong(results_of(claim, model=sheet.model))
            tried += len(errors)
            named += sum(error.cause is not None for error in errors)
    assert tried > 200
    assert named <= tried / 30


def test_modes_claimed_as_the_best_path():
    text = (
        (FIXTURES / "published/tree-rings.yaml").read_text().replace("posterior_path", "best_path")
    )
    (error,) = wrong(verify_example(parse(text)).results)
    assert (error.printed, error.correction, error.cause) == (
        "C H C H",
        "C C C H",
        "modes-for-path",
    )


def test_published_errata_are_explained():
    def causes(name):
        results = verify_example(load(FIXTURES / f"published/{name}.yaml")).results
        return [result.cause for result in wrong(results)]

    assert causes("ice-cream-2nd-edition") == ["decimal-slip"] * 2
    assert causes("ice-cream-diary") == ["initial-ignored"] * 7  # they fit a start of 1/2, 1/2
    assert causes("eggs") == [None] * 7  # its recipe is not in the catalogue


@pytest.mark.parametrize("file", example_files([FIXTURES]), ids=lambda file: file.stem)
def test_fixture_holds_and_marks_every_imprecise_value(file):
    assert verify_example(load(file), strict=True).ok


def altered(text, units):
    """The same number, some units further from 0 in its last place."""
    number = re.fullmatch(r"(-?)(\d+)(?:\.(\d+))?(/\d+)?", text)
    sign, whole, part, denominator = number.groups("")
    if int(whole + part) + units < 0:
        return None
    digits = str(int(whole + part) + units).zfill(len(whole + part))
    point = len(digits) - len(part)
    return sign + digits[:point] + ("." + digits[point:] if part else "") + denominator


@pytest.mark.parametrize("file", example_files([FIXTURES / "founding"]), ids=lambda file: file.stem)
def test_altering_any_value_fails_on_its_line(file):
    lines = file.read_text().split("\n")
    numbers = [r for r in verify_example(load(file)).results if r.printed[-1].isdigit()]
    assert numbers
    for result, units in itertools.product(numbers, UNITS):
        wrong_number = altered(result.printed, units)
        if wrong_number is None:
            continue
        *before, _, after = re.split(
            rf"(?<![\w./-])({re.escape(result.printed)})(?![\w./])",
            lines[result.line - 1],
            maxsplit=1,
        )
        changed = [*lines[: result.line - 1], "".join([*before, wrong_number, after])]
        text = "\n".join(changed + lines[result.line :])
        failing = {r.line for r in verify_example(parse(text)).results if r.fails}
        assert failing == {result.line}, wrong_number
