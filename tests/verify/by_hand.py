"""Textbook examples, worked as people work them, by code that shares nothing with the product."""

import random
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext
from functools import reduce
from typing import NamedTuple

from tests.examples import results_of


class Precision(NamedTuple):
    count: int
    is_places: bool  # or else significant digits
    rounding: str = ROUND_HALF_UP

    def __call__(self, value):
        exponent = -self.count if self.is_places else value.adjusted() + 1 - self.count
        return value.quantize(Decimal(1).scaleb(exponent), self.rounding)


def kept(value):
    return value


class Habit(NamedTuple):
    """What becomes of each weight, multiplication, finished product and cell, and in print."""

    printed: Precision
    cell: object = kept
    product: object = kept
    multiplication: object = kept


HABITS = {
    "each cell rounded": lambda p: Habit(p, p),
    "one guard digit": lambda p: Habit(p, p._replace(count=p.count + 1)),
    "products rounded before adding": lambda p: Habit(p, p, p),
    "every multiplication rounded": lambda p: Habit(p, p, p, p),
    "each cell cut off": lambda p: Habit(*[p._replace(rounding=ROUND_DOWN)] * 2),
}
TABLES = ("forward", "backward", "viterbi", "filtered", "smoothed")
SINGLES = ("likelihood", "best_path_probability", "best_path_posterior")


class Example:
    """2 or 3 states and 3 to 5 steps, to 3 or 4 places or significant digits."""

    def __init__(self, seed):
        self.random = dice = random.Random(seed)
        self.states, self.grain = range(dice.choice([2, 3])), dice.choice([10, 20, 100])
        self.initial = self._row(len(self.states))
        self.transition = [self._row(len(self.states)) for _ in self.states]
        symbols = dice.choice([2, 3])
        self.emission = [self._row(symbols) for _ in self.states]
        self.seen = [dice.randrange(symbols) for _ in range(dice.randint(3, 5))]
        self.precision = Precision(dice.choice([3, 4]), dice.random() < 0.5)
        self.model = (
            f"states: {list('ABC'[: len(self.states)])}\ninitial: {_text(self.initial)}\n"
            f"transition: {_text(self.transition)}\nemission: {_text(self.emission)}\n"
            f"observations: {self.seen}\n"
        )

    def _row(self, size):
        cuts = [0, *sorted(self.random.sample(range(1, self.grain), size - 1)), self.grain]
        return [Decimal(cuts[i + 1] - cuts[i]) / self.grain for i in range(size)]

    def truth(self):
        return self.worked(Habit(kept))

    def worked(self, habit):
        """Every table and single value, as printed. Raises ArithmeticError where a total is 0."""
        with localcontext(prec=60):
            return {name: mapped(habit.printed, v) for name, v in self._tables(habit).items()}

    def _tables(self, habit):
        cell, states, moves = habit.cell, self.states, self.transition
        emits = [[row[symbol] for row in self.emission] for symbol in self.seen]

        def times(*factors):
            return habit.product(reduce(lambda a, b: habit.multiplication(a * b), factors))

        def sweep(combine, finish=kept):
            table = [finish([cell(times(self.initial[j], emits[0][j])) for j in states])]
            for e in emits[1:]:
                into = [[times(table[-1][i], moves[i][j], e[j]) for i in states] for j in states]
                table.append(finish([cell(combine(terms)) for terms in into]))
            return table

        def shares(row):
            return [cell(value / sum(row)) for value in row]

        forward, viterbi, backward = sweep(sum), sweep(max), [[Decimal(1) for _ in states]]
        for e in emits[:0:-1]:
            onward = [[times(moves[i][j], e[j], backward[0][j]) for j in states] for i in states]
            backward.insert(0, [cell(sum(terms)) for terms in onward])
        total, best = cell(sum(forward[-1])), max(viterbi[-1])
        both = [[*map(times, *pair)] for pair in zip(forward, backward, strict=True)]
        return {
            "forward": forward,
            "backward": backward,
            "viterbi": viterbi,
            "filtered": sweep(sum, shares),
            "smoothed": [shares(row) for row in both],
            "likelihood": total,
            "best_path_probability": best,
            "best_path_posterior": best / total,
        }

    def looked_up(self, log):
        """The Viterbi table, from logarithms of the parameters to three places."""
        look_up, states = lambda w: Precision(3, True)(log(w)), self.states
        start, moves, emits = mapped(look_up, [self.initial, self.transition, self.emission])
        table = []
        for symbol in self.seen:
            before = start
            if table:
                before = [max(table[-1][i] + moves[i][j] for i in states) for j in states]
            table.append([before[j] + emits[j][symbol] for j in states])
        return table

    def judge(self, printed, scale="linear"):
        claims = [f"{{{name}: {_text(value)}, scale: {scale}}}" for name, value in printed.items()]
        return results_of(*claims, model=self.model)


def mapped(change, values):
    return [mapped(change, v) for v in values] if isinstance(values, list) else change(values)


def flat(values):
    values = list(values.values()) if isinstance(values, dict) else values
    return [v for part in values for v in flat(part)] if isinstance(values, list) else [values]


def _text(values):
    if isinstance(values, list):
        return f"[{', '.join(map(_text, values))}]"
    return values if isinstance(values, str) else f"{values:f}"
