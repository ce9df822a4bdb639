"""A right table, in any layout and with awkward names, is judged whole and right or is refused."""

import random

from tabulate import tabulate

from exacthmm import InputError
from exacthmm.files.loading import parse
from tests.examples import pasted, results_of

STATES = [
    ["A", "B"],
    ["H", "L", "E"],
    ["1", "2"],
    ["0", "1", "2"],
    ["very hot", "cold"],
    ["T", "N"],
]
SYMBOLS = [["x", "y"], ["1", "2", "3"], ["H", "T"], ["walk", "shop"]]
TITLES = ["", "", "Some values, worked by hand\n\n", "Exercise 2, part b\n", "Forward values\n"]


def model_of(rng, states, symbols, seen):
    def row(size):
        cuts = [0, *sorted(rng.sample(range(1, 10), size - 1)), 10]
        return [(cuts[i + 1] - cuts[i]) / 10 for i in range(size)]

    return (
        f"states: {states}\nsymbols: {symbols}\ninitial: {row(len(states))}\n"
        f"transition: {[row(len(states)) for _ in states]}\n"
        f"emission: {[row(len(symbols)) for _ in states]}\nobservations: {seen}\n"
    )


def laid_out(rng, states, seen, cells):
    steps = rng.choice([range(len(seen)), range(1, len(seen) + 1), seen])
    order, down = rng.sample(range(len(states)), len(states)), rng.random() < 0.5
    rows = [["", *(states[i] for i in order)]]
    rows += [[str(step), *(row[i] for i in order)] for step, row in zip(steps, cells, strict=True)]
    rows = rows if down else [list(column) for column in zip(*rows, strict=True)]
    rows[0][0] = rng.choice(["", "state" if not down else "obs" if steps is seen else "t"])
    form = rng.choice(["github", "plain", "simple", "latex_raw", "grid", ",", ";", "\t"])
    if len(form) == 1:
        return "\n".join(map(form.join, rows))
    return tabulate(
        rows[1:], rows[0], form, disable_numparse=True, stralign=rng.choice(["left", "right"])
    )


def test_no_layout_is_misread():
    read = 0
    for seed in range(600):
        rng = random.Random(seed)
        states, symbols = rng.choice(STATES), rng.choice(SYMBOLS)
        seen = rng.choices(symbols, k=rng.randint(2, 4))
        model, filled = model_of(rng, states, symbols, seen), rng.randint(1, len(seen))
        cells = [
            [f"{float(x):.6f}" for x in row] for row in parse(model).trellis.enumerate().forward()
        ]
        cells[filled:] = [[rng.choice(["?", ""])] * len(states)] * (len(seen) - filled)
        table = rng.choice(TITLES) + laid_out(rng, states, seen, cells)
        try:
            results = results_of(pasted("forward", table), model=model, strict=True)
        except InputError:
            continue
        read += 1
        assert [result.fails for result in results] == [False] * filled * len(states), table
    assert read > 550
