"""`exacthmm list`."""

from typing import Annotated

import typer

from exacthmm.cli import common
from exacthmm.cli.options import choice
from exacthmm.render import indexes, tables


def command(
    what: Annotated[
        str, typer.Argument(help="quantities, mistakes, phenomena, or schema (for editors).")
    ] = "quantities",
    format: Annotated[str, typer.Option(help=", ".join(tables.FORMATS) + " or json.")] = "text",
) -> int:
    """List the names that files and options use, or print the JSON Schema of example files."""
    what = choice("list", what, (*indexes.INDEXES, "schema"))
    if what == "schema":
        from exacthmm.files.examples.schema import example_schema

        common.print_json(example_schema())
        return common.HOLDS
    table = indexes.INDEXES[what]()
    if choice("format", format, (*tables.FORMATS, "json")) == "json":
        common.print_json([dict(zip(table.header, row, strict=True)) for row in table.rows])
    else:
        print(tables.render_table(table, format.lower()))
    return common.HOLDS
