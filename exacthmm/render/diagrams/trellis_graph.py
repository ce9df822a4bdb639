"""What a trellis diagram shows: its vertices and edges, their numbers and their roles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exacthmm.core import Problem, Query, Run, Trellis
from exacthmm.core.engine.best_paths import maximisers
from exacthmm.core.engine.recurrence import sweep
from exacthmm.core.engine.semirings import REACHABILITY
from exacthmm.errors import InputError, ZeroEvidenceError
from exacthmm.quantities import BY_STATE, QUANTITIES, Quantity
from exacthmm.render.drawing import Style, label
from exacthmm.render.ledgers import observed, value_text
from exacthmm.render.notation import Notation

DRAWN_STATES, DRAWN_STEPS = 5, 10
TERMINAL = -1  # the position of the source, at step 0, and of the sink, after the last step

Edge = tuple[int, int, int]  # the step that it enters, its source's position and its target's


class Vertex(NamedTuple):
    lines: list[str]
    style: Style


class Column(NamedTuple):
    """One step: its vertices by position, and the edges that enter it with their labels."""

    heading: list[str]
    vertices: dict[int, Vertex]
    edges: list[tuple[int, int, str, Style]]


@dataclass(frozen=True)
class TrellisGraph:
    """The part of a trellis that fits in a picture. Each vertex shows its cell of `quantity`."""

    run: Trellis
    notation: Notation
    quantity: Quantity | None

    def columns_and_notes(self) -> tuple[list[Column], list[str]]:
        run = self.run
        steps = min(len(run), DRAWN_STEPS)
        best, tied, verdict = self._optimal_edges()
        on_best = [target for t, _, target in sorted(best) if t <= steps]
        reached = list(self._reached(steps))
        columns = [Column([], {TERMINAL: Vertex(["source"], "best" if best else "plain")}, [])]
        for t in range(1, steps + 1 + (steps == len(run))):
            shown = [TERMINAL] if t > steps else self._drawn(t, on_best)
            edges: list[tuple[int, int, str, Style]] = []
            for source in columns[-1].vertices:
                for target in shown:
                    if (weight := self._weight(t, source, target)) != 0:
                        style = _style((t, source, target), best, tied, source in reached[t - 1])
                        edges.append((source, target, self.notation.brief(weight), style))
            ends = [{edge[::2] for edge in role} for role in (best, tied)]
            vertices = {
                state: Vertex(lines, _style((t, state), ends[0], ends[1], state in reached[t]))
                for state, lines in zip(shown, self._lines(t, shown), strict=True)
            }
            heading = [f"t = {t}", label(observed(run, t))] if t <= steps else []
            columns.append(Column([line for line in heading if line], vertices, edges))
        return columns, [*self._legend(columns), verdict, *self._omissions(steps)]

    def _weight(self, t: int, source: int, target: int) -> Any:
        chain = self.run.chain
        if target == TERMINAL:
            return chain.final.values[source]
        if source == TERMINAL:
            return chain.initial.values[target] * chain.evidence[0].values[target]
        return chain.matrices[t - 2].weight(source, target) * chain.evidence[t - 1].values[target]

    def _reached(self, steps: int) -> Iterator[set[int]]:
        """From the source on, the vertices at which a path of positive weight arrives."""
        yield {TERMINAL}
        possible = self.run.chain.prefix(steps).map(lambda weight: weight != 0)
        for _, column in sweep(REACHABILITY, possible):
            yield (reached := {state for state, is_reached in enumerate(column) if is_reached})
        ends = self.run.chain.final.values
        if steps == len(self.run):
            yield {TERMINAL for state in reached if ends[state] != 0}

    def _optimal_edges(self) -> tuple[set[Edge], set[Edge], str]:
        """Those of `best_path`, those of every optimum, and a sentence about them."""
        run = self.run
        if not run.arithmetic.ordered:
            return set(), set(), "Which path is best depends on the symbols' values."
        try:
            path = [TERMINAL, *run.positions(run.best_path()), TERMINAL]
        except ZeroEvidenceError:
            return set(), set(), "Every path weighs 0, so none is best."
        best = {(t, path[t - 1], path[t]) for t in range(1, min(len(path), DRAWN_STEPS + 2))}
        weight = self.notation.brief(run.best_path_probability(lazy=True))
        if (count := run.best_path_count()) == 1:
            return best, best, f"Bold: the best path, of weight {weight}."
        tie = f"{count:,} paths" if count < 10**9 else "Over a billion paths"
        verdict = f"{tie} tie for best, at {weight}: one is bold, and the rest are dotted."
        return best, set(self._tied_edges()), verdict

    def _tied_edges(self) -> Iterator[Edge]:
        run, last = self.run, len(self.run)
        ends = zip(run.viterbi(last), run.chain.final.values, strict=True)
        states, pointers = set(maximisers([cell * end for cell, end in ends])), run.backpointer()
        yield from ((last + 1, state, TERMINAL) for state in states)
        for t in range(last, 1, -1):
            positions = run.labels[t - 2].positions
            edges = [(t, positions[name], to) for to in states for name in pointers[t - 1][to]]
            yield from edges if t <= DRAWN_STEPS else ()
            states = {source for _, source, _ in edges}
        yield from ((1, TERMINAL, state) for state in states)

    def _drawn(self, t: int, on_best: Sequence[int]) -> list[int]:
        """Where not all states fit, those on the best path come first."""
        layers = self.run.labels
        favoured = [state for step, state in enumerate(on_best) if layers[step] is layers[t - 1]]
        wanted = dict.fromkeys([*on_best[t - 1 : t], *favoured, *range(len(layers[t - 1]))])
        return sorted(list(wanted)[:DRAWN_STATES])

    def _lines(self, t: int, shown: Sequence[int]) -> list[list[str]]:
        if t > len(self.run):
            return [["sink"]]
        names, quantity = self.run.labels[t - 1].names, self.quantity
        if quantity is None:
            return [[label(names[state])] for state in shown]
        try:
            row = quantity.table(Problem((self.run,)), Query(t=t), lazy=True)
        except ZeroEvidenceError:
            return [[label(names[state]), "undefined"] for state in shown]
        if quantity.kind != "number":
            return [[label(names[i]), label(value_text(quantity, row[i]))] for i in shown]
        notation = self.notation.on("linear") if quantity.is_posterior else self.notation
        return [[label(names[state]), notation.brief(row[state])] for state in shown]

    def _legend(self, columns: Sequence[Column]) -> Iterator[str]:
        if isinstance(self.run, Run):
            yield "Edges: transition × emission."
        if self.quantity is not None:
            yield f"Vertices: {self.quantity.name}."
        if self.notation.scale != "linear":
            yield f"Weights are logarithms ({self.notation.scale})."
        if any(v.style == "unreachable" for column in columns for v in column.vertices.values()):
            yield "Dashed: no path arrives."

    def _omissions(self, steps: int) -> Iterator[str]:
        if steps < len(self.run):
            yield f"Left out: all after step {steps}, of {len(self.run):,} steps."
        if (states := max(map(len, self.run.labels[:steps]))) > DRAWN_STATES:
            yield f"Left out: all but {DRAWN_STATES} states a step, of up to {states:,}."


def vertex_quantity(quantity: Quantity) -> Quantity:
    """Raises InputError for a quantity that does not have one value a vertex."""
    fitting = [name for name, each in QUANTITIES.items() if each.axes == BY_STATE]
    if quantity.name not in fitting:
        raise InputError(f"a vertex cannot show `{quantity.name}`; use: {', '.join(fitting)}")
    return quantity


def _style(part: object, best: set[Any], tied: set[Any], is_reached: bool) -> Style:
    if part in best:
        return "best"
    return "tied" if part in tied else "plain" if is_reached else "unreachable"
