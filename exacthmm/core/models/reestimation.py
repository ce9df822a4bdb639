"""The M-step: from how often an HMM's parameters are used, to new parameters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from exacthmm.core.engine.arithmetic import Arithmetic, Value
from exacthmm.core.engine.chain import Weight
from exacthmm.core.inputs.labels import as_list, split
from exacthmm.core.inputs.weights import weight
from exacthmm.core.models.model import each_replaced
from exacthmm.errors import InputError, one_of, unknown

UNVISITED = ("keep", "uniform")  # what may become of a row without counts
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
        return Parameters(*each_replaced(self, lambda *_: next(values)))


@dataclass(frozen=True)
class Training:
    """How counts become parameters.

    `update` names the parts that change. `pseudocount` is added to every count: one number, or one
    for each part by name. A row with no counts at all stays as it was, or with
    `unvisited="uniform"` becomes uniform.
    """

    update: Sequence[str] | str = PARTS
    pseudocount: object = 0
    unvisited: str = "keep"

    def __post_init__(self) -> None:
        one_of(UNVISITED, "choice", self.unvisited, "unvisited")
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


def maximize(
    arithmetic: Arithmetic, old: Parameters, counts: Counts, training: Training, ends_in_rows: bool
) -> Parameters:
    """With `ends_in_rows`, stopping is one more outcome of each row of transitions."""
    uses = counts.uses
    pseudocounts, scale = arithmetic.clear([training.pseudocounts[part] for part in PARTS])
    extra = dict(zip(PARTS, (count * counts.denominator for count in pseudocounts), strict=True))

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
    if ends_in_rows and {"transition", "final"} <= training.updated:
        joined = [
            shares(padded("transition", row) + padded("final", [stops]), [*before, end])
            for row, stops, before, end in zip(
                uses.transition, uses.final, old.transition, old.final, strict=True
            )
        ]
        return new._replace(transition=[r[:-1] for r in joined], final=[r[-1] for r in joined])
    if "transition" in training.updated:
        going_on = [1 - end for end in old.final] if ends_in_rows else ones
        new = new._replace(transition=rows("transition", going_on))
    return new
