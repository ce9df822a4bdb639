"""A large matrix as programs save it: plain decimals, with or without a header and row labels.

It is never taken apart cell by cell. Anything less regular is left to the reader of pasted tables.
"""

import csv
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from exacthmm.core.inputs.labels import Labels
from exacthmm.core.numbers.lazy_rows import DecimalRow

_LARGE = 50_000  # characters
_DECIMAL = r"(?:[0-9]{1,30}+\.[0-9]{1,99}+|[01]|[1-9](?=[eE]))(?:[eE][-+]?[0-9]{1,3}+)?+"
_DECIMALS = re.compile(f"{_DECIMAL}(?: {_DECIMAL})*+")


class LargeTable(NamedTuple):
    top: Sequence[str]  # the labels, if there are any
    side: Sequence[str]
    cells: Any  # an array of texts

    def rows(self, rows: Labels, columns: Labels) -> list[DecimalRow] | None:
        """If it has just these names in this order, or else has them the other way round."""
        names = [*rows.texts], [*columns.texts]
        for first in (self.cells[0], self.cells[:, 0]):  # labels may look like weights
            if len({*first}) == len(first) and any({*first} <= {*each} for each in names):
                return None
        ways = [(self.side, self.top, self.cells)]
        if len(rows) != len(columns):
            ways.append((self.top, self.side, self.cells.T))
        for side, top, cells in ways:
            is_named = (side or names[0], top or names[1]) == names
            if is_named and cells.shape == (len(rows), len(columns)):
                return DecimalRow.all_of(cells)
        return None


def large_table(text: str) -> LargeTable | None:
    lines = text.strip("\r\n").splitlines() if len(text) > _LARGE else []
    if len(lines) < 4:
        return None
    delimiter = next((mark for mark in "\t;," if mark in lines[-1]), None)
    try:
        grid = [*(csv.reader(lines, delimiter=delimiter) if delimiter else map(str.split, lines))]
    except csv.Error:
        return None
    if len({*map(len, grid)}) > 1 or len(grid[0]) < 4:
        return None
    has_top, has_side = not _are_decimals(grid[0][1:]), not _are_decimals([r[0] for r in grid[1:]])
    body = [row[has_side:] for row in grid[has_top:]]
    # A corner with words in it may say which side is which.
    if (has_top and has_side and grid[0][0]) or not all(map(_are_decimals, body)):
        return None
    import numpy as np

    top, side = grid[0][has_side:] * has_top, [row[0] for row in grid[has_top:]] * has_side
    return LargeTable(top, side, np.array(body, object))


def _are_decimals(texts: Sequence[str]) -> bool:
    joined = " ".join(texts)
    return joined.count(" ") == len(texts) - 1 and _DECIMALS.fullmatch(joined) is not None
