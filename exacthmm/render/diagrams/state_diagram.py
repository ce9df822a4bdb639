"""Lays a model's states out on a ring, widened until every weight has a clear place."""

import cmath
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from exacthmm.core import HMM
from exacthmm.render.diagrams.trellis_graph import DRAWN_STATES
from exacthmm.render.drawing import (
    LINE_HEIGHT,
    Arrow,
    Box,
    Drawing,
    Inscription,
    Point,
    label,
    text_width,
)
from exacthmm.render.notation import Notation

DRAWN_SYMBOLS = 6
_BEND = 0.09  # of an edge that has an opposite, as a share of its length
_SPACING = 2  # between the points that stand for a curve

Weights = dict[tuple[int, int], str]


def state_diagram(model: HMM, notation: Notation) -> Drawing:
    """Transitions on the arrows; start, end and emission weights inside the states."""
    states = range(min(len(model.states), DRAWN_STATES))
    contents = [list(_lines(model, state, notation)) for state in states]
    weights = {
        (source, target): notation.brief(model.transition[source][target])
        for source in states
        for target in states
        if model.transition[source][target] != 0
    }
    width = max(text_width(line) for lines in contents for line in lines) + 16
    height = max(map(len, contents)) * LINE_HEIGHT + 14
    first = cmath.pi if len(states) == 2 else -cmath.pi / 2
    directions = [cmath.rect(1, first + cmath.tau * state / len(states)) for state in states]
    for attempt in count():
        radius = (max(width, height) / 2 + 24) * max(len(states) / 2, 1.5) * 1.08**attempt
        boxes = [
            Box(radius * direction, max(width, 44), max(height, 44)) for direction in directions
        ]
        if (drawing := _with_edges(boxes, weights)) is not None:
            break
    assert drawing is not None
    for box, lines in zip(boxes, contents, strict=True):
        drawing.add_vertex(box, lines)
    drawing.notes += _notes(model, notation)
    return drawing


def _lines(model: HMM, state: int, notation: Notation) -> Iterator[str]:
    yield label(model.states[state])
    parts = [("prior" if model.prior else "start", model.start[state])]
    parts += [("end", model.final[state])] if model.final else []
    emitted = zip(model.symbols[:DRAWN_SYMBOLS], model.emission[state], strict=False)
    parts += [(f"{label(symbol)}:", weight) for symbol, weight in emitted]
    yield from (f"{name} {notation.brief(weight)}" for name, weight in parts if weight != 0)


def _notes(model: HMM, notation: Notation) -> Iterator[str]:
    yield "Arrows: transitions. In each state: its start weight, then what it emits."
    if notation.scale != "linear":
        yield f"Weights are logarithms ({notation.scale})."
    if len(model.states) > DRAWN_STATES:
        yield f"Left out: all but the first {DRAWN_STATES} of {len(model.states):,} states."
    if len(model.symbols) > DRAWN_SYMBOLS:
        yield f"Left out: all but the first {DRAWN_SYMBOLS} of {len(model.symbols):,} symbols."


def _with_edges(boxes: Sequence[Box], weights: Weights) -> Drawing | None:
    """None where the ring is too tight for some label to stay clear of everything else."""
    if any(one.meets(other) for i, one in enumerate(boxes) for other in boxes[:i]):
        return None
    drawing = Drawing("A state diagram")
    curves = {
        (i, j): _loop(boxes[i], text) if i == j else _arc(boxes[i], boxes[j], (j, i) in weights)
        for (i, j), text in weights.items()
    }
    for edge, curve in curves.items():
        others = [point for key, line in curves.items() if key != edge for point in line]
        taken = [*boxes, *(text.box for text in drawing.texts)]
        crosses = any(box.holds(point) for box in boxes for point in curve)
        if crosses or (text := _placed(weights[edge], curve, others, taken)) is None:
            return None
        box = text.box
        runs = groupby(curve, key=lambda point, box=box: box.holds(point, 1))  # type: ignore[misc]
        strokes = [list(points) for is_hidden, points in runs if not is_hidden]
        drawing.arrows.append(Arrow([[*line[:-1:4], line[-1]] for line in strokes]))
        drawing.texts.append(text)
    return drawing


def _placed(
    content: str, curve: Sequence[Point], others: Sequence[Point], taken: Sequence[Box]
) -> Inscription | None:
    """As near the middle of its curve as it can be."""
    for index in sorted(range(0, len(curve), 3), key=lambda index: abs(index - len(curve) / 2)):
        text = Inscription(curve[index], content)
        box = text.box
        hides_an_end = box.holds(curve[0], 6) or box.holds(curve[-1], 12)
        if not (hides_an_end or any(map(box.meets, taken)) or any(box.holds(p, 3) for p in others)):
            return text
    return None


def _arc(source: Box, target: Box, has_opposite: bool) -> list[Point]:
    along = target.centre - source.centre
    bulge = -1j * along * _BEND * has_opposite
    steps = int(abs(along) / _SPACING)
    shares = (step / steps for step in range(steps + 1))
    points = (source.centre + along * s + bulge * 4 * s * (1 - s) for s in shares)
    return [point for point in points if not (source.holds(point) or target.holds(point))]


def _loop(box: Box, text: str) -> list[Point]:
    """An oval on the side that faces away from the ring, wide enough for its label."""
    side = 1j if box.centre.imag > 1 else -1j
    across, tall = text_width(text) / 2 + 14, 20
    centre = box.centre + side * (box.height / 2 + tall * 0.85)
    steps = int(cmath.tau * max(across, tall) / _SPACING)
    turns = (cmath.rect(1, cmath.tau * step / steps) * -side for step in range(steps + 1))
    points = (centre + complex(across * turn.real, tall * turn.imag) for turn in turns)
    return [point for point in points if not box.holds(point)]
