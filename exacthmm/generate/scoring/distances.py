"""How far a sketch is from each phenomenon, in thousandths: 0 where the phenomenon shows.

These only guide the search; `phenomena` decides. They are whole numbers, so that no platform's
rounding can change where a seed leads.
"""

from collections.abc import Sequence
from itertools import pairwise

from exacthmm.core.engine.best_paths import maximisers
from exacthmm.core.engine.path_weights import path_weight
from exacthmm.core.engine.recurrence import Column
from exacthmm.generate.candidates.sketch import Sketch
from exacthmm.generate.scoring.greedy import shortcuts_fail

WHOLE = 1000
UNDERFLOW_BITS = 1075  # 2 ** -1075, and anything below it, rounds to 0 as a double


def lead(column: Column) -> int:
    """By how much of the column's sum its largest entry beats the next."""
    second, first = sorted([0, *column])[-2:]
    return int(WHOLE * (first - second) // sum(column))


def to_modes_differ(sketch: Sketch) -> int:
    if shared := _shared_leads(sketch.smoothed):
        return shared * WHOLE // 2
    modes = [maximisers(column)[0] for column in sketch.smoothed]
    if path_weight(sketch.chain, modes) < sketch.best:
        return 0
    return 1 + min(map(lead, sketch.smoothed))


def to_modes_impossible(sketch: Sketch) -> int:
    """Two neighbouring modes must be the ends of a missing edge."""
    rows = sketch.draft.transition
    missing = [(i, j) for i, row in enumerate(rows) for j, units in enumerate(row) if not units]
    steps = pairwise(map(_deficits, sketch.smoothed))
    gaps = (before[i] + after[j] for before, after in steps for i, j in missing)
    return min(gaps, default=2 * WHOLE) + _shared_leads(sketch.smoothed) * WHOLE // 10


def to_tie(sketch: Sketch) -> int:
    runner_up = max(sorted([0, *column])[-2] for column in sketch.best_through)
    behind = sketch.best - runner_up
    return int(behind and 1 + WHOLE // 10 * behind // sketch.best)


def to_unique_best(sketch: Sketch) -> int:
    return _shared_leads(sketch.best_through) * WHOLE // 10


def to_zero_evidence(sketch: Sketch) -> int:
    if not sketch.total:
        return 0
    return WHOLE // 10 * min(len(column) - column.count(0) for column in sketch.smoothed)


def to_unreachable(sketch: Sketch) -> int:
    return WHOLE // 2 * all(map(all, sketch.forward))


def to_greedy_fails(sketch: Sketch) -> int:
    return 0 if shortcuts_fail(sketch.chain) else 1 + min(map(lead, sketch.viterbi)) // 2


def to_filter_differs(sketch: Sketch) -> int:
    steps = zip(map(_deficits, sketch.forward), map(_deficits, sketch.smoothed), strict=True)
    gaps = (
        now + later
        for filtered, smoothed in steps
        for i, now in enumerate(filtered)
        for j, later in enumerate(smoothed)
        if i != j
    )
    return min(gaps, default=WHOLE)


def to_all_positive(sketch: Sketch) -> int:
    return WHOLE // 10 * sum(row.count(0) for row in sketch.draft.rows)


def to_underflow(sketch: Sketch) -> int:
    return 4 * (((sketch.total << UNDERFLOW_BITS) - 1) // sketch.scale).bit_length()


def _shared_leads(table: Sequence[Column]) -> int:
    return sum(column.count(max(column)) > 1 for column in table)


def _deficits(column: Column) -> list[int]:
    """For each entry, the share of the column that it lacks to be the only largest."""
    top, whole = max(column), sum(column)
    alone = column.count(top) == 1
    return [0 if alone and value == top else 1 + WHOLE * (top - value) // whole for value in column]
