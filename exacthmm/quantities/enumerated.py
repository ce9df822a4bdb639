"""A whole problem by brute force: its sequences, its training, and its unobserved chain.

Like `Enumeration`, it shares no code with the recurrence or with learning.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import prod

from exacthmm import limits
from exacthmm.core import HMM, NamedPath, Parameters, Problem, Query, Value, Values
from exacthmm.core.engine.arithmetic import INTEGERS, IRRATIONALS
from exacthmm.core.enumeration import Enumeration

# How much each path of a sequence counts in learning, given all its paths and any labelled one.
PathWeights = Callable[[Enumeration, NamedPath | None], Mapping[NamedPath, Value]]

_MOST_PATHS = {INTEGERS: 1_000, IRRATIONALS: 100}
_LONGEST = 20
_MOST_BITS = 32_000  # of a parameter, times the paths; exact training soon passes that


def by_posterior(paths: Enumeration, _: NamedPath | None) -> Mapping[NamedPath, Value]:
    paths.best_path()  # which raises on zero evidence
    total = paths.likelihood()
    return {path: weight / total for path, weight in paths.paths().items()}


def best_only(paths: Enumeration, _: NamedPath | None) -> Mapping[NamedPath, Value]:
    return {paths.best_path(): 1}


def labelled_only(_: Enumeration, labelled: NamedPath | None) -> Mapping[NamedPath, Value]:
    return {labelled or (): 1}


class Enumerated:
    """Raises TooLargeError for whatever has too many paths. `visited` counts those it has seen."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.visited: dict[object, int] = {}
        self._of = cache(self._enumeration)
        self._tables = cache(lambda paths, name, *arguments: getattr(paths, name)(*arguments))
        self.learned = cache(self._learned)

    def of(self, query: Query, from_step_zero: bool = False) -> Enumeration:
        model = (
            self._model(self.learned(by_posterior, query.iteration)) if query.iteration else None
        )
        return self._of(query.sequence or 1, model, from_step_zero)

    def table(self, name: str, query: Query, *arguments: object, first_step: int = 1) -> Values:
        """What the method of `Enumeration` gives, or its row for the query's step."""
        is_step_zero = query.t == first_step - 1
        table = self._tables(self.of(query, is_step_zero), name, *arguments)
        return table if query.t is None else table[query.t - first_step + is_step_zero]

    def likelihood(self, query: Query) -> Value:
        numbers = [query.sequence] if query.sequence else range(1, len(self.problem.runs) + 1)
        return prod(self.of(query.at(sequence=number)).likelihood() for number in numbers)

    def distribution(self, t: int) -> list[Value]:
        model = self.problem.hmm()
        return self._unobserved(model.start, t if model.prior else t - 1)

    def after_moves(self, moves: int) -> list[list[Value]]:
        states = self.problem.hmm().states
        return [self._unobserved([int(i == j) for j in states], moves) for i in states]

    def _unobserved(self, start: Sequence[Value], moves: int) -> list[Value]:
        model, ones = self.problem.hmm(), [Fraction(1)] * len(start)
        limits.require(moves, _LONGEST, "the number of steps to enumerate")
        self._visit("unobserved", [len(start)] * (moves + 1))
        layers, matrices = [model.states] * (moves + 1), [model.transition] * moves
        return Enumeration(layers, start, matrices, [ones] * (moves + 1), ones).forward()[-1]

    def _visit(self, key: object, widths: Sequence[int]) -> None:
        problem = self.problem
        most = _MOST_PATHS.get((problem.runs[0] if problem.runs else problem.hmm()).arithmetic, 0)
        limits.require(len(widths), _LONGEST + 1, "the number of steps to enumerate")
        visited = self.visited | {key: max(prod(widths), self.visited.get(key, 0))}
        limits.require(sum(visited.values()), most, "the number of paths to enumerate")
        self.visited = visited

    def _enumeration(self, sequence: int, model: HMM | None, from_step_zero: bool) -> Enumeration:
        run = self.problem.run(sequence)
        whole = (from_step_zero and run.from_step_zero) or run
        self._visit(sequence, [len(labels) for labels in whole.labels[: _LONGEST + 2]])
        if model is None and whole is run:
            return run.enumerate()
        told = self.problem.sequences()[sequence - 1]
        extras = told.known, told.evidence, told.transitions
        return Enumeration.of_model(model or told.model, told.symbols, *extras, from_step_zero)

    def _model(self, parameters: Parameters) -> HMM:
        sizes = (
            w.denominator.bit_length() if isinstance(w, int | Fraction) else _MOST_BITS
            for w in parameters.flat()
        )
        bits = max(sizes) * max(sum(self.visited.values()), 16)
        limits.require(bits, _MOST_BITS, "the size in bits of the parameters to enumerate with")
        return self.problem.hmm().with_parameters(parameters)

    def _learned(self, weights: PathWeights, iterations: int) -> Parameters:
        current = self.problem.hmm().parameters
        for _ in range(iterations):
            previous, current = current, self._reestimated(current, self._uses(current, weights))
            if current == previous:
                break
        return current

    def _uses(self, parameters: Parameters, weights: PathWeights) -> Counter[object]:
        model, labelled, uses = self._model(parameters), self.problem.paths, Counter[object]()
        for index, run in enumerate(self.problem.sequences()):
            given = (
                run.named(run.positions(labelled[index]))
                if weights is labelled_only and labelled
                else None
            )
            for path, weight in weights(self._of(index + 1, model, True), given).items():
                used: list[tuple[str, ...]] = [("initial", path[0]), ("final", path[-1])]
                used += [("transition", *move) for move in pairwise(path)]
                used += [
                    ("emission", *pair)
                    for pair in zip(path[::-1], run.observations[::-1], strict=False)
                ]
                for parameter in used:
                    uses[parameter] += weight
        return uses

    def _reestimated(self, old: Parameters, uses: Counter[object]) -> Parameters:
        model, learner = self.problem.hmm(), self.problem.learner()
        training, states = learner.training, model.states

        def row(keys: list[tuple[str, ...]], before: Sequence[Value], whole: Value = 1) -> Values:
            counts = [uses[key] + training.pseudocounts[key[0]] for key in keys]
            if keys[0][0] not in training.updated or (
                not any(counts) and training.unvisited == "keep"
            ):
                return list(before)
            counts = counts if any(counts) else [Fraction(1)] * len(counts)
            return [whole * count / sum(counts) for count in counts]

        transition, emission, final = [], [], []
        for state, moves, emits, end in zip(states, *old[1:], strict=True):
            keys: list[tuple[str, ...]] = [("transition", state, to) for to in states]
            if learner.ends_in_rows and "final" in training.updated:
                *moves, end = row([*keys, ("final", state)], [*moves, end])
            else:
                moves = row(keys, moves, 1 - end if learner.ends_in_rows else 1)
            transition.append(moves)
            emission.append(row([("emission", state, symbol) for symbol in model.symbols], emits))
            final.append(end)
        return Parameters(
            row([("initial", s) for s in states], old.initial), transition, emission, final
        )
