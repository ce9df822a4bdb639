"""The parameters of an example file, in any form, as the lists and mappings of the core."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from exacthmm.core import Labels, split
from exacthmm.core.inputs.weights import LEFT_OUT
from exacthmm.core.numbers.printed import has_clear_decimal_comma, is_number, parse_number
from exacthmm.errors import InputError, quoted
from exacthmm.files.examples.labelled_values import (
    Sorter,
    as_node,
    has_keys,
    in_long_form,
    labelled_in,
)
from exacthmm.files.examples.sequences import as_pasted, as_vector
from exacthmm.files.notation.vocabulary import Vocabulary
from exacthmm.files.tables.cells import TextCell, is_blank, is_entry, is_nothing
from exacthmm.files.tables.factors import with_unit
from exacthmm.files.tables.grids import Grid, read_grid
from exacthmm.files.tables.headings import Margin, margin_of
from exacthmm.files.tables.large import large_table
from exacthmm.files.tables.layouts import Placed, along_names, as_matrix
from exacthmm.files.tables.printed_arrays import Pasted, number_in
from exacthmm.files.yaml_tree import Entries, Items, Node, Text, bare


def is_table(node: Node | None) -> bool:
    return isinstance(node, Text) and bool(node.strip())


def texts_in(node: Any) -> Iterator[Text]:
    if isinstance(node, Text):
        yield node
    else:
        for child in node.values() if isinstance(node, dict) else node:
            yield from texts_in(child)


def entry_reader(texts: Sequence[str], parameters: Sequence[str]) -> Callable[[str], Any]:
    """Reads numbers that stand together, so that one clear decimal comma settles the others."""
    decimal_comma = any(map(has_clear_decimal_comma, texts))

    def read(text: str) -> Any:
        # With a parameter d, `2d-1` is a formula and not Fortran's way to write 0.2.
        if parameters and (not is_number(text) or {"d", "D"} & {*text} & {*parameters}):
            from exacthmm.files.notation.formulas import parse_formula  # sympy is slow to import

            return parse_formula(text, parameters)
        is_plain = re.search(r"[=(\[]", text) is None
        return parse_number(text if is_plain else number_in(text), decimal_comma=decimal_comma)

    return read


def weights_of(node: Node, parameters: Sequence[str]) -> Any:
    """The same tree with every entry read. A blank cell of a table is a weight of 0."""
    read, seen = entry_reader(list(texts_in(node)), parameters), {}

    def convert(part: Node) -> Any:
        if isinstance(part, Entries):
            return {str(key): convert(value) for key, value in part.items()}
        if isinstance(part, Items):
            return [convert(item) for item in part]
        if part not in seen:
            try:
                seen[part] = LEFT_OUT if part == "-" else read(str(part))
            except InputError as error:
                error.line = part.line
                if not parameters and re.fullmatch(r"(1 ?- ?)?[a-z]", part):
                    error.message += ", or declare it under `parameters`"
                raise
        return seen[part]

    return convert(node)


def density_parts(node: Node) -> Any:
    """The value of `gaussian` or `poisson`, whose entries may be pasted."""
    if not isinstance(node, Entries):
        return bare(node)
    return {str(key): measurements(value) for key, value in node.items()}


def measurements(node: Any) -> Any:
    """Numbers of either sign, as lists of text. Several lines of several numbers are vectors."""
    node = as_pasted(node)
    if not isinstance(node, str):
        return bare(node) if isinstance(node, Entries | Items) else node
    line = getattr(node, "line", 1)
    if re.search(r"[\[({]", node) and (array := Pasted(node, line, ()).array()):
        return bare(as_node(array, line))
    rows = [_numbers_of(text) for text in node.splitlines() if text.strip()]
    return rows[0] if len(rows) == 1 else rows


def _numbers_of(line: str) -> list[str]:
    """In `0,3 1,7` the commas are decimal, and in `0,3,1,7` they part the numbers."""
    words = [word.strip(",") for word in re.split(r"[\s;]+", line.strip()) if word.strip(",")]
    is_decimal = words[1:] and all(re.fullmatch(r"[^.,]*(,\d+)?", word) for word in words)
    return [word.replace(",", ".") for word in words] if is_decimal else split(line)


def vector_node(node: Node, labels: Labels) -> Node:
    """A vector typed as `0.5 0.5` or pasted as a table becomes a mapping."""
    node = as_vector(as_pasted(node), len(labels))
    if not isinstance(node, Text) or not node.strip():
        return node
    if (mapping := labelled_node(node, ["state"], Vocabulary(labels))) is not None:
        return mapping
    grid = _grid(node, labels.names)
    if len(labels) == 1 and len(grid) == 1:
        return Items.at([node], node.line)
    return _entries([(name, _text(cell)) for name, cell in along_names(grid, labels)], node.line)


def labelled_node(node: Text, axes: Sequence[str], vocabulary: Vocabulary) -> Node | None:
    """Parameters that each have their label, as a mapping."""
    array = Pasted(node, node.line, vocabulary.names).array() if re.search("[{=]", node) else None
    if has_keys(array):
        return as_node(array, node.line)
    values = labelled_in(node, vocabulary)
    if not values and axes[1:]:
        values = in_long_form(_grid(node, vocabulary.names), axes, vocabulary)
    if not values:
        return None
    mapping, order = Sorter(axes, vocabulary).mapping(values)
    if order != list(axes):
        raise InputError("these values must each name their state; add it", line=node.line)
    return mapping


def rows_node(node: Node, columns: Labels) -> Node:
    """The same for each row of a matrix that is given row by row."""
    if isinstance(node, Entries):
        return _entries([(key, vector_node(row, columns)) for key, row in node.items()], node.line)
    if isinstance(node, Items) and all(not isinstance(row, Text) or " " in row for row in node):
        return Items.at([vector_node(row, columns) for row in node], node.line)
    return node


def without_ends(rows: Node, states: Labels) -> Entries:
    """Takes each row's entry for an `end` that is no state out of it."""
    ends = Entries.at({}, rows.line)
    for state, row in rows.items() if isinstance(rows, Entries) else ():
        for key in list(row) if isinstance(row, Entries) else ():
            if key[1:] and states.find(key) is None and margin_of(key) is Margin.END:
                ends[state] = row.pop(key)
    return ends


def matrix_nodes(
    node: Text, rows: Labels, columns: Labels, by_columns: bool
) -> dict[Margin | None, Entries]:
    """A pasted matrix by rows (under None), with its start row and end column if it has them."""
    placed = as_matrix(_grid(node, (*rows.names, *columns.names)), rows, columns, by_columns)
    body: dict[Any, list[Placed]] = {}
    margins: dict[Margin | None, list[tuple[Any, Node]]] = {}
    for one in placed:
        row, column, cell = one
        if Margin.TOTAL in (row, column):
            continue
        if row is Margin.START and not isinstance(column, Margin):
            margins.setdefault(row, []).append((column, _text(cell)))
        elif column is Margin.END and not isinstance(row, Margin):
            margins.setdefault(column, []).append((row, _text(cell)))
        elif not isinstance(row, Margin) and not isinstance(column, Margin):
            body.setdefault(row, []).append(one)
        elif not (row is column or is_blank(cell.text) or is_nothing(cell.text)):
            raise InputError(
                f"{quoted(cell.text)} leads into the start or out of the end; if the table is "
                "written with column = from, set `orientation: columns`",
                line=cell.line,
            )
    margins[None] = [
        (row, _entries([(p.column, _text(p.cell)) for p in cells], cells[0].cell.line))
        for row, cells in body.items()
    ]
    return {margin: _entries(pairs, node.line) for margin, pairs in margins.items()}


def headings_of(node: Text, other_than: Labels | None = None) -> list[str]:
    """The names along a pasted table's top or, if those are `other_than`, down its side.

    Where it has none, they are 0, 1, 2...
    """
    if (large := large_table(node)) and not (large.top or large.side):
        return [*map(str, range(large.cells.shape[1]))]
    grid = _grid(node, other_than.names if other_than else ())
    top, side = [cell.text for cell in grid[0]], [row[0].text for row in grid]
    if any(is_number(text) and not text.isdecimal() for text in top) or len(grid) < 2:
        return [*map(str, range(sum(map(is_entry, top))))]
    if not all(is_number(text) and not text.isdecimal() for text in side[1:]):
        top, side = top[1:], side[1:]
    if other_than and all(other_than.find(text) is not None for text in top):
        top = top if all(other_than.find(text) is not None for text in side) else side
    margins = (Margin.START, Margin.END, Margin.TOTAL)
    return [text for text in top if len(text) == 1 or margin_of(text) not in margins]


def _grid(node: Text, names: Sequence[Any]) -> Grid:
    grid = read_grid(node, node.line, names)
    if not grid:
        raise InputError("this table is empty; add its rows", line=node.line)
    return grid


def _text(cell: TextCell) -> Text:
    is_zero = is_blank(cell.text) and "?" not in cell.text
    return Text.at("-" if is_zero else with_unit(cell.text, cell.unit), cell.line)


def _entries(pairs: Sequence[tuple[Any, Node]], line: int) -> Entries:
    return Entries.at(
        {Text.at(str(key), getattr(key, "line", node.line)): node for key, node in pairs}, line
    )
