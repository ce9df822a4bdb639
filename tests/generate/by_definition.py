"""The phenomena from their definitions, sharing no code with exacthmm."""

from fractions import Fraction
from itertools import pairwise, permutations, product
from math import lcm, prod
from typing import NamedTuple


class Raw(NamedTuple):
    initial: list
    transition: list
    emission: list
    observations: list

    @classmethod
    def of(cls, document):
        """From the data of an example file."""

        def row(entries):
            return [Fraction(entry) for entry in entries]

        return cls(
            row(document["initial"]),
            [*map(row, document["transition"])],
            [*map(row, document["emission"])],
            [document["symbols"].index(symbol) for symbol in document["observations"]],
        )

    @property
    def states(self):
        return range(len(self.initial))

    @property
    def rows(self):
        return [self.initial, *self.transition, *self.emission]

    def weight(self, path):
        """Of a path, or of the start of one."""
        moves = prod(self.transition[i][j] for i, j in pairwise(path))
        emitted = prod(self.emission[z][y] for z, y in zip(path, self.observations, strict=False))
        return self.initial[path[0]] * moves * emitted

    def paths(self, length=None):
        walks = product(self.states, repeat=length or len(self.observations))
        return {path: self.weight(path) for path in walks}

    def best_paths(self):
        paths = self.paths()
        best = max(paths.values())
        return [path for path, weight in paths.items() if weight == best]

    def canonical(self):
        """The same for any renaming of states and symbols."""
        return min(
            (
                tuple(self.initial[i] for i in order),
                tuple(tuple(self.transition[i][j] for j in order) for i in order),
                tuple(tuple(self.emission[i][y] for y in letters) for i in order),
                tuple(letters.index(y) for y in self.observations),
            )
            for order in permutations(self.states)
            for letters in permutations(range(len(self.emission[0])))
        )


def leaders(column):
    return [i for i, value in enumerate(column) if value == max(column)]


def enumerated(raw):
    """Every phenomenon of a short case, by listing its paths."""
    steps = range(len(raw.observations))
    prefixes = [raw.paths(t + 1) for t in steps]

    def column(combine, paths, t):
        return [combine(w for path, w in paths.items() if path[t] == i) for i in raw.states]

    forward = [column(sum, prefixes[t], t) for t in steps]
    viterbi = [column(max, prefixes[t], t) for t in steps]
    smoothed = [column(sum, prefixes[-1], t) for t in steps]
    best = [path for path, w in prefixes[-1].items() if w == max(viterbi[-1])]

    def takes_best_moves(path):
        options = ([prefixes[t][(*path[:t], i)] for i in raw.states] for t in steps)
        return all(state in leaders(row) for state, row in zip(path, options, strict=True))

    def takes_largest_cells(path):
        return all(state in leaders(row) for state, row in zip(path, viterbi, strict=True))

    greedy = any(takes_best_moves(path) or takes_largest_cells(path) for path in best)
    return _named(raw, forward, smoothed, max(viterbi[-1]), len(best), greedy, 1)


def recurred(raw):
    """Every phenomenon of a long case, by the textbook recurrences in whole numbers."""
    unit = lcm(*(value.denominator for row in raw.rows for value in row))
    start, *rows = ([int(value * unit) for value in row] for row in raw.rows)
    move, emit = rows[: len(start)], rows[len(start) :]
    raw = Raw(start, move, emit, raw.observations)
    states, (first, *later) = raw.states, raw.observations
    forward = [[start[i] * emit[i][first] for i in states]]
    viterbi, backward = forward[:], [[1] * len(start)]
    counts = [1] * len(start)
    by_moves = by_cells = set(leaders(viterbi[0]))  # ends of optimal prefixes that stayed greedy
    for y in later:
        forward.append(
            [sum(forward[-1][i] * move[i][j] for i in states) * emit[j][y] for j in states]
        )
        offers = [[viterbi[-1][i] * move[i][j] * emit[j][y] for i in states] for j in states]
        viterbi.append([max(offer) for offer in offers])
        sources = [leaders(offer) for offer in offers]
        counts = [sum(counts[i] for i in sources[j]) for j in states]
        favourites = [leaders([move[i][j] * emit[j][y] for j in states]) for i in states]
        by_moves = {j for j in states for i in by_moves if i in sources[j] and j in favourites[i]}
        by_cells = {j for j in leaders(viterbi[-1]) if by_cells & set(sources[j])}
    for y in reversed(later):
        after = backward[-1]
        backward.append([sum(move[i][j] * emit[j][y] * after[j] for j in states) for i in states])
    pairs = zip(forward, reversed(backward), strict=True)
    smoothed = [[f[i] * b[i] for i in states] for f, b in pairs]
    ends = leaders(viterbi[-1])
    count, greedy = sum(counts[i] for i in ends), bool((by_moves | by_cells) & set(ends))
    return _named(
        raw, forward, smoothed, max(viterbi[-1]), count, greedy, unit ** (2 * len(forward))
    )


def _named(raw, forward, smoothed, best, best_count, greedy_succeeds, scale):
    likelihood = Fraction(sum(forward[-1]), scale)
    found = {
        "zero-evidence": not likelihood,
        "unreachable": any(0 in column for column in forward),
        "all-positive": not any(0 in row for row in raw.rows),
    }
    if likelihood:
        modes, now = [*map(leaders, smoothed)], [*map(leaders, forward)]
        single = all(len(tied) == 1 for tied in modes)
        of_modes = raw.weight([tied[0] for tied in modes])
        found |= {
            "modes-differ": single and of_modes < best,
            "modes-impossible": single and not of_modes,
            "tie": best_count > 1,
            "unique-best": best_count == 1,
            "greedy-fails": not greedy_succeeds,
            "filter-differs": any(
                len(a) == len(b) == 1 and a != b for a, b in zip(now, modes, strict=True)
            ),
            "underflow": float(likelihood) == 0,
        }
    return {name for name, holds in found.items() if holds}


def every_case(states, symbols, length, denominator, left_to_right=False):
    """With whole numbers for weights, which changes no phenomenon but underflow."""

    def rows(width, first=0):
        every = product(range(denominator + 1), repeat=width)
        return [row for row in every if sum(row) == denominator and not any(row[:first])]

    starts = [row for row in rows(states) if row[0] == denominator or not left_to_right]
    moves = product(*(rows(states, i * left_to_right) for i in range(states)))
    parts = starts, moves, product(rows(symbols), repeat=states)
    return (Raw(*case) for case in product(*parts, product(range(symbols), repeat=length)))
