"""`exacthmm list`."""

from typing import Annotated

import typer

from exacthmm.cli import common
from exacthmm.errors import one_of
from exacthmm.render import indexes, tables


def command(
    what: Annotated[
        str, typer.Argument(help="quantities, mistakes, phenomena, or schema (for editors).")
    ] = "quantities",
    format: Annotated[str, typer.Option(help=", ".join(tables.FORMATS) + " or json.")] = "text",
) -> int:
    """List the names that files and options use, or print the JSON Schema of example files."""
    what = one_of((*indexes.INDEXES, "schema"), "list", what.lower())
    if what == "schema":
        from exacthmm.files.examples.schema import example_schema

        common.print_json(example_schema())
        return common.HOLDS
    table = indexes.INDEXES[what]()
    if one_of((*tables.FORMATS, "json"), "format", format.lower()) == "json":
        common.print_json([dict(zip(table.header, row, strict=True)) for row in table.rows])
    else:
        print(tables.render_table(table, format.lower()))
    return common.HOLDS
