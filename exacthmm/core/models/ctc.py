"""Connectionist temporal classification. An alignment is one label a frame, and gives the target
once repeated labels are merged and blanks are dropped:

    P(target) = Σ over such alignments of Π_t p_t(label at t)

The states are the target with a blank before, between and after its labels, numbered from 1. A path
stays, moves on one state, or skips a blank that stands between two different labels.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Unpack

from exacthmm import limits
from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import ONE, Chain, Matrix, Path, Vector, Weight
from exacthmm.core.engine.computation import Form
from exacthmm.core.inputs.labels import Label, Labels, as_list, require_steps
from exacthmm.core.inputs.rows import RowReader
from exacthmm.core.inputs.weights import Listed, entries_of
from exacthmm.core.models.model import CompiledTrellis, Model
from exacthmm.core.models.runner import Values
from exacthmm.core.models.trellis import NamedPath
from exacthmm.core.pooled import Pooled
from exacthmm.errors import InputError

Target = tuple[int, ...]  # its labels, by position among the symbols
_BLANKS = ("-", "_", "ε", "ϵ", "∅", "blank", "<blank>", "<b>", "eps")


class Frames(NamedTuple):
    probabilities: Sequence[Sequence[Weight]]  # [frame][symbol]


def extended(target: Sequence[int], blank: int) -> list[int]:
    """The label of each state."""
    return [blank, *(each for label in target for each in (label, blank))]


def chain_of(frames: Sequence[Sequence[Weight]], labels: Sequence[int], one: Weight = ONE) -> Chain:
    """For the `extended` labels."""
    states = range(len(labels))
    moves = Matrix.from_edges(
        len(labels),
        (
            (source, target, one)
            for source in states
            for target in states[source : source + 3]
            if target < source + 2 or labels[target] != labels[source]
        ),
    )
    initial = [one if state < 2 else one * 0 for state in states]
    evidence = Pooled.of(Vector([frame[label] for label in labels]) for frame in frames)
    matrices = Pooled.repeated(moves, len(frames) - 1)
    return Chain(Vector(initial), matrices, evidence, Vector(initial[::-1]))


def states_of(alignment: Sequence[int], target: Sequence[int], blank: int) -> Path | None:
    """The path that spells an alignment; None if that does not give the target."""
    path: list[int] = []
    spelled: list[int] = []
    for label, run in groupby(alignment):
        spelled += [label] * (label != blank)
        path += [2 * len(spelled) - (label != blank)] * len(list(run))
    return path if spelled == list(target) else None


class CTC(Model[Target]):
    """A network's output: one row of probabilities a frame, one entry a symbol.

    `blank` defaults to the symbol that is named like one (`-`, `ε`, `blank`), or else to the first.
    """

    symbol_labels: Labels
    blank: int
    notes: tuple[str, ...]
    frames: Frames

    def __init__(
        self, probabilities: Listed, *, symbols: Listed | None = None, blank: Label = None,
        scale: str = "linear", stochastic: bool = True,
    ) -> None:  # fmt: skip
        where = ("probabilities",)
        rows = as_list(probabilities, where)
        require_steps(len(rows), where)
        if symbols is None:
            first = rows[0]
            symbols = list(first) if isinstance(first, dict) else range(len(as_list(first, where)))
        labels = Labels(symbols, "symbol", ("symbols",))
        limits.require(len(rows) * len(labels), limits.PARAMETERS, "the size of `probabilities`")
        frames = Labels([f"frame {t}" for t in range(1, len(rows) + 1)], "frame")
        reader = RowReader(scale, stochastic and scale != "cost", frames)
        grid = [entries_of(row, labels, (*where, t)) for t, row in enumerate(rows)]
        named = (at for name in _BLANKS if (at := labels.find(name)) is not None)
        vars(self).update(
            frames=Frames(reader.distributions(grid, where)),
            symbol_labels=labels,
            blank=next(named, 0) if blank is None else labels.index(blank, ("blank",)),
            notes=tuple(reader.notes),
            scale=reader.scale,
            arithmetic=reader.arithmetic,
        )

    @property
    def parameters(self) -> Frames:
        return self.frames

    def layers(self, data: Target) -> Sequence[Labels]:
        return (Labels(range(1, 2 * len(data) + 2), "state"),) * len(self.frames.probabilities)

    def compiler(self, parameters: Frames) -> Callable[[Target], Chain]:
        return lambda target: chain_of(parameters.probabilities, extended(target, self.blank))

    def align(self, target: Listed | str) -> "Alignments":
        """The trellis of all the alignments that give the target, which may be empty."""
        where, labels = ("target",), self.symbol_labels
        positions = tuple(labels.index(name, where) for name in labels.words(target, where))
        if self.blank in positions:
            message = f"the target holds the blank, {labels.names[self.blank]!r}"
            raise InputError(f"{message}; remove it, or name another `blank`", where)
        limits.require(2 * len(positions) + 1, limits.STATES, "the number of states")
        return Alignments(self, positions, self._weights(positions), self.arithmetic)


class Alignments(CompiledTrellis[Target]):
    """What `CTC.align` returns. Its likelihood is the target's probability."""

    model: CTC

    @cached_property
    def label_of(self) -> list[int]:
        """For each state."""
        return extended(self.data, self.model.blank)

    def spelled(self, path: NamedPath) -> NamedPath:
        """A path of states as one label a frame."""
        return tuple(self.model.symbol_labels.names[self.label_of[state - 1]] for state in path)

    def path_of(self, alignment: Sequence[Label]) -> NamedPath | None:
        """None if the labels do not give the target."""
        labels = [self.model.symbol_labels.index(name, ("path",)) for name in alignment]
        path = states_of(labels, self.data, self.model.blank)
        return None if path is None else self.named(path)

    def loss(self, **form: Unpack[Form]) -> Values:
        """-ln P(target), to 17 digits by default."""
        given: Any = {"scale": "cost", **form}
        return self.likelihood(**given)

    def best_alignment(self) -> NamedPath:
        return self.spelled(self.best_path())

    def label_posterior(
        self, t: int | None = None, symbol: Label = None, **form: Unpack[Form]
    ) -> Values:
        """P(label at t | target). It is minus the loss's derivative by that log-probability."""
        return self._by_label(False, t, symbol, form)

    def gradient(self, t: int | None = None, symbol: Label = None, **form: Unpack[Form]) -> Values:
        """The loss's derivative by each logit, before the softmax."""
        return self._by_label(True, t, symbol, form)

    def is_moot(self, t: int, state: int, backwards: bool) -> bool:
        frames, onward = (
            (t, state) if backwards else (len(self) - t + 1, len(self.label_of) - 1 - state)
        )
        return onward >= 2 * frames

    def _by_label(self, by_logit: bool, t: int | None, symbol: Label, form: Form) -> Values:
        labels, frames = self.model.symbol_labels, self.model.frames.probabilities

        def rows(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
            for step, states in zip(steps, sums.smoothed(arithmetic, chain, steps), strict=True):
                row = [arithmetic.divide(0, 1)] * len(labels)
                for label, share in zip(self.label_of, states, strict=True):
                    row[label] += share
                if by_logit:
                    frame = arithmetic.shares(arithmetic.clear(frames[step])[0]) or ()
                    row = [p - share for p, share in zip(frame, row, strict=True)]
                yield row

        return self.table_over(labels, rows, t, symbol, **form)
