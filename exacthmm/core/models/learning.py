"""Re-estimating parameters: expected (Baum-Welch) or observed counts, then one M-step."""

import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, NamedTuple

from exacthmm import limits
from exacthmm.core.engine import recurrence
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic, Balls, Value
from exacthmm.core.engine.chain import Chain, Matrix, Path, Pooled, Vector, Weight
from exacthmm.core.engine.fast import products
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.inputs.labels import as_list, split
from exacthmm.core.inputs.weights import weight
from exacthmm.core.progress import tracked
from exacthmm.errors import USE_DIGITS, InputError, ZeroEvidenceError, unknown

Symbols = tuple[int | None, ...]  # observations by position; None is missing
PARTS = ("initial", "transition", "emission", "final")


class Parameters(NamedTuple):
    """A model's numbers, or counts of the same shape."""

    initial: Sequence[Value]
    transition: Sequence[Sequence[Value]]
    emission: Sequence[Sequence[Value]]
    final: Sequence[Value]

    def flat(self) -> list[Value]:
        rows = [self.initial, *self.transition, *self.emission, self.final]
        return [value for row in rows for value in row]

    def filled(self, flat: Iterable[Value]) -> "Parameters":
        """The same shape, holding other values in the order of `flat()`."""
        values = iter(flat)

        def like(rows: Sequence[Sequence[Value]]) -> list[list[Value]]:
            return [list(islice(values, len(row))) for row in rows]

        return Parameters(
            like([self.initial])[0],
            like(self.transition),
            like(self.emission),
            like([self.final])[0],
        )

    def chain(self, symbols: Symbols) -> Chain:
        unseen = [1] * len(self.initial)
        evidence = {
            symbol: Vector(unseen if symbol is None else [row[symbol] for row in self.emission])
            for symbol in set(symbols)
        }
        matrices = Pooled.repeated(Matrix.from_rows(self.transition), len(symbols) - 1)
        return Chain(Vector(self.initial), matrices, Pooled(evidence, symbols), Vector(self.final))


@dataclass(frozen=True)
class Training:
    """How counts become parameters.

    `update` names the parts that change. `pseudocount` is added to every count: one number, or one
    for each part by name. A row with no counts at all stays as it was, or with
    `unvisited="uniform"` becomes uniform.
    """

    update: Sequence[str] | str = PARTS
    pseudocount: Any = 0
    unvisited: str = "keep"

    def __post_init__(self) -> None:
        if self.unvisited not in ("keep", "uniform"):
            raise InputError(unknown("choice", self.unvisited, ("keep", "uniform")), ("unvisited",))
        for key, parts in (("update", self.updated), ("pseudocount", self.pseudocounts)):
            if stray := set(parts) - set(PARTS):
                raise InputError(unknown("parameter", min(stray, key=str), PARTS), (key,))

    @cached_property
    def updated(self) -> frozenset[str]:
        given = self.update
        return frozenset(
            split(given) if isinstance(given, str) else map(str, as_list(given, ("update",)))
        )

    @cached_property
    def pseudocounts(self) -> dict[str, Fraction]:
        given = self.pseudocount
        by_part = given if isinstance(given, Mapping) else dict.fromkeys(PARTS, given)
        zeros = dict.fromkeys(PARTS, Fraction(0))
        return zeros | {part: weight(count, "linear") for part, count in by_part.items()}


class Counts(NamedTuple):
    """How often each parameter is used: `uses` over `denominator`, in an arithmetic's ring."""

    uses: Parameters
    denominator: Weight = 1


@dataclass(frozen=True)
class Learner:
    """A starting model, its data, and how to train it.

    With `ends_in_rows`, stopping is one more outcome of each transition row and is re-estimated
    with it; otherwise the end weights stay as they are.
    """

    start: Parameters
    sequences: Sequence[Symbols]
    training: Training
    ends_in_rows: bool
    hidden_steps: int = 0  # 1 where a prior comes before the first observation

    def expected_counts(self, arithmetic: Arithmetic, parameters: Parameters) -> Counts:
        """The E-step: over all sequences, each divided by its own likelihood."""
        flat: list[Weight] = [0] * len(parameters.flat())
        denominator: Weight = 1
        shared = parameters.chain(tuple({s for symbols in self.sequences for s in symbols}))
        shared = arithmetic.lift(shared)
        for symbols, copies in Counter(self.sequences).items():
            matrices = Pooled(shared.matrices.distinct, bytes(len(symbols) - 1))
            chain = shared._replace(
                matrices=matrices, evidence=Pooled(shared.evidence.distinct, symbols)
            )
            masses, likelihood = self._masses(arithmetic, chain, symbols)
            if isinstance(arithmetic, Balls):  # dividing is cheap, and loses less than scaling
                factor, likelihood = copies / likelihood, 1
            else:
                factor = copies * denominator
            flat = [a * likelihood + b * factor for a, b in zip(flat, masses.flat(), strict=True)]
            denominator *= likelihood
        return Counts(parameters.filled(flat), denominator)

    def _masses(
        self, arithmetic: Arithmetic, chain: Chain, symbols: Symbols
    ) -> tuple[Parameters, Weight]:
        """For each parameter, the sum over paths of weight x uses; and the sum of the weights."""
        propagate = products.propagator(arithmetic) if len(symbols) > 8 else recurrence.propagate
        behind, ahead = (
            list(recurrence.sweep(SUM_PRODUCT, products.on_flint(arithmetic, each), propagate))
            for each in (chain, chain.reversed())
        )
        forward = [column for _, column in behind]
        backward, onward = zip(*reversed(ahead), strict=True)
        visits = [
            recurrence.weigh(SUM_PRODUCT, *pair) for pair in zip(forward, backward, strict=True)
        ]
        likelihood = sum(visits[0])
        if likelihood == 0:
            error = recurrence.zero_evidence(chain)
            raise ZeroEvidenceError(error.step - self.hidden_steps, error.at_end)
        empty = self.start.filled([0] * len(self.start.flat()))
        transition: Any = empty.transition
        emission: Any = empty.emission
        if len(symbols) > 1:
            leaving, entering = (
                list(zip(*forward, strict=True)),
                list(zip(*onward[1:], strict=True)),
            )
            for source, target, edge in chain.matrices[0].edges():
                flow = sum(map(operator.mul, leaving[source], entering[target]))
                transition[source][target] = edge * flow
        for symbol, column in zip(symbols, visits, strict=True):
            if symbol is not None:
                for row, mass in zip(emission, column, strict=True):
                    row[symbol] += mass
        return Parameters(visits[0], transition, emission, visits[-1]), likelihood

    def observed_counts(self, paths: Sequence[Path]) -> Counts:
        """The counts along one known path for each sequence."""
        uses: Any = self.start.filled([0] * len(self.start.flat()))
        for symbols, path in zip(self.sequences, paths, strict=True):
            uses.initial[path[0]] += 1
            uses.final[path[-1]] += 1
            for source, target in pairwise(path):
                uses.transition[source][target] += 1
            for state, symbol in zip(path, symbols, strict=True):
                if symbol is not None:
                    uses.emission[state][symbol] += 1
        return Counts(uses)

    def maximize(self, arithmetic: Arithmetic, old: Parameters, counts: Counts) -> Parameters:
        """The M-step."""
        training, uses = self.training, counts.uses
        pseudocounts, scale = arithmetic.clear([training.pseudocounts[part] for part in PARTS])
        extra = dict(
            zip(PARTS, (count * counts.denominator for count in pseudocounts), strict=True)
        )

        def padded(part: str, row: Sequence[Weight]) -> list[Weight]:
            return [count * scale + extra[part] for count in row]

        def shares(row: list[Weight], before: Sequence[Value], whole: Value = 1) -> list[Value]:
            if sum(row) == 0:
                if training.unvisited == "keep":
                    return list(before)
                row = [1] * len(row)
            total = sum(row)
            new = [arithmetic.divide(count, total) for count in row]
            return new if whole == 1 else [share * whole for share in new]

        def rows(part: str, wholes: Sequence[Value]) -> list[list[Value]]:
            triples = zip(getattr(uses, part), getattr(old, part), wholes, strict=True)
            return [shares(padded(part, row), before, whole) for row, before, whole in triples]

        new, ones = old, [1] * len(old.initial)
        if "initial" in training.updated:
            new = new._replace(initial=shares(padded("initial", uses.initial), old.initial))
        if "emission" in training.updated:
            new = new._replace(emission=rows("emission", ones))
        if self.ends_in_rows and {"transition", "final"} <= training.updated:
            joined = [
                shares(padded("transition", row) + padded("final", [stops]), [*before, end])
                for row, stops, before, end in zip(
                    uses.transition, uses.final, old.transition, old.final, strict=True
                )
            ]
            return new._replace(transition=[r[:-1] for r in joined], final=[r[-1] for r in joined])
        if "transition" in training.updated:
            going_on = [1 - end for end in old.final] if self.ends_in_rows else ones
            new = new._replace(transition=rows("transition", going_on))
        return new

    def baum_welch(self, arithmetic: Arithmetic, iterations: int) -> Parameters:
        """The parameters after so many steps. Raises TooLargeError before exact ones explode."""
        current = self.start.filled(self._as_values(arithmetic))
        for remaining in tracked(range(iterations, 0, -1), iterations, "Baum-Welch"):
            if arithmetic is INTEGERS:
                self._require_room(current, remaining)
            elif not isinstance(arithmetic, Balls):
                limits.require(
                    iterations, 1, "the number of exact steps on such weights", USE_DIGITS
                )
            following = self.maximize(
                arithmetic, current, self.expected_counts(arithmetic, current)
            )
            if arithmetic is INTEGERS and following == current:
                break
            current = following
        return current

    def lost_bits(self, iterations: int) -> int:
        """Each step multiplies a ball's relative radius by at most a few times the length."""
        longest = max(map(len, self.sequences))
        return (iterations + 1) * (longest.bit_length() + 3) + len(self.sequences).bit_length()

    def _as_values(self, arithmetic: Arithmetic) -> Iterator[Value]:
        flat = self.start.flat()
        return iter(arithmetic.clear(flat)[0] if isinstance(arithmetic, Balls) else flat)

    def _require_room(self, parameters: Parameters, remaining: int) -> None:
        rows = [*parameters.transition, *parameters.emission]
        bits = sum(max(value.denominator for value in row).bit_length() for row in rows)
        steps = sum(map(len, set(self.sequences)))
        if bits < 64 * len(rows):  # short numbers tend to share their denominators
            bits, remaining = 2 * bits // len(rows), 1
        # Once the numbers are long, every step multiplies their length by at least the steps.
        predicted = bits * steps ** min(remaining, 64)
        what = "the size in bits of an exact re-estimate"
        limits.require(predicted, limits.EXACT_TRAINING_BITS, what, USE_DIGITS)
