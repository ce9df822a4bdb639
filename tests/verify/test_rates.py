"""How often a misprint passes, and honest work is called wrong. docs/verdicts.md has the figures.

`python -m tests.verify.test_rates 2000` measures them on other seeds than the tests use.
"""

import itertools
import sys
from decimal import Decimal
from functools import partial

import pytest

from tests.examples import results_of
from tests.verify.by_hand import HABITS, SINGLES, TABLES, Example, Habit, flat, mapped

LOGS = {"ln": Decimal.ln, "log10": Decimal.log10, "log2": lambda w: w.ln() / Decimal(2).ln()}


def some_of(example, values):
    """One value, one table or the full sheet."""
    names = example.random.choice([*([name] for name in (*TABLES, *SINGLES)), [*values]])
    return {name: values[name] for name in names}


def misprint_passes(extent, example):
    dice, truth = example.random, example.truth()
    names = {"alone": [dice.choice([*truth])], "table": [dice.choice(TABLES)], "sheet": [*truth]}
    truth = {name: truth[name] for name in names[extent]}
    true = flat(truth)
    spot, positions = dice.randrange(len(true)), itertools.count()
    right = example.precision(true[spot])
    misprint = right + dice.choice([-1, 1]) * Decimal(1).scaleb(right.as_tuple().exponent)
    if misprint <= 0 or abs(misprint - true[spot]) == abs(right - true[spot]):
        return None  # on a half, both are right

    def printed(value):
        if next(positions) == spot:
            return misprint
        return "?" if extent == "alone" else example.precision(value)

    results = example.judge({name: mapped(printed, values) for name, values in truth.items()})
    return not results[0 if extent == "alone" else spot].fails


def honest_work_is_accused(habit, example):
    try:
        printed = some_of(example, example.worked(HABITS[habit](example.precision)))
    except ArithmeticError:
        return None
    truth = example.truth()
    pairs = zip(flat(printed), flat([truth[name] for name in printed]), strict=True)
    if any(abs(value - true) > true / 20 for value, true in pairs):
        return None
    return any(result.verdict == "wrong" for result in example.judge(printed))


def a_table_of_logarithms_is_accused(example):
    scale = example.random.choice([*LOGS])
    table = example.looked_up(LOGS[scale])
    printed = example.random.choice([{"viterbi": table}, {"best_path_probability": max(table[-1])}])
    return any(result.verdict == "wrong" for result in example.judge(printed, scale))


def a_mistake_goes_unaccused(example):
    name, truth = example.random.choice(TABLES), example.truth()
    mistake = example.random.randrange(3)
    if mistake == 0:
        example.transition = [*map(list, zip(*example.transition, strict=True))]
    elif mistake == 1:
        example.seen = example.seen[1:] + example.seen[:1]
    else:
        example.initial = [1 / Decimal(len(example.states)) for _ in example.states]
    table = example.worked(Habit(example.precision))[name]
    pairs = zip(flat(table), flat(truth[name]), strict=True)
    unit = Decimal(1).scaleb(-example.precision.count) * example.precision.is_places
    if not any(abs(value - true) > max(true / 10, unit) for value, true in pairs):
        return None
    return not any(result.verdict == "wrong" for result in example.judge({name: table}))


def a_guessed_path_has_a_cause(example):
    path = " ".join("ABC"[example.random.choice(example.states)] for _ in example.seen)
    (result,) = results_of(f"best_path: {path}", model=example.model)
    return result.cause is not None if result.fails else None


# Each trial says whether the verdict was misleading, or None if the example does not qualify.
TRIALS = {
    "one unit off, alone": (partial(misprint_passes, "alone"), 0),
    "one unit off, in a table": (partial(misprint_passes, "table"), 0.02),
    "one unit off, in a full sheet": (partial(misprint_passes, "sheet"), 0.05),
    **{habit: (partial(honest_work_is_accused, habit), 0.01) for habit in HABITS},
    "logarithms looked up": (a_table_of_logarithms_is_accused, 0.01),
    "a real mistake": (a_mistake_goes_unaccused, 0),
    "a guessed path": (a_guessed_path_has_a_cause, 1 / 30),
}


def misleading_seeds(trial, count, first_seed=0):
    outcomes = ((seed, trial(Example(seed))) for seed in itertools.count(first_seed))
    qualified = (outcome for outcome in outcomes if outcome[1] is not None)
    return [seed for seed, misleads in itertools.islice(qualified, count) if misleads]


@pytest.mark.parametrize("name", TRIALS)
def test_misleading_verdicts_are_rare(name):
    trial, allowed = TRIALS[name]
    assert len(misleading_seeds(trial, 200)) <= allowed * 200


if __name__ == "__main__":
    size = int(sys.argv[1])
    for title, (each, _) in TRIALS.items():
        seeds = misleading_seeds(each, size, first_seed=10**6)
        print(f"{title}: {len(seeds) / size:.2%}", seeds[:5])
