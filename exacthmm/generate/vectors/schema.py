"""The JSON Schema of a file of test vectors."""

from collections.abc import Collection
from typing import Any

from exacthmm.generate.vectors.contents import LEARNED, LOG_DIGITS, LOGS, TABLES, VERSION
from exacthmm.quantities import QUANTITIES

Schema = dict[str, Any]

_INDEX: Schema = {"type": "integer", "minimum": 0}
_TEXT: Schema = {"type": "string"}


def vector_schema() -> Schema:
    """Draft 2020-12."""
    file = _record(
        {
            "$schema": _TEXT,
            "version": {"const": VERSION},
            "mistakes": _about("What each mistake is, by id.", _mapping(_TEXT)),
            "vectors": _list(_ref("vector")),
        }
    )
    definitions = {
        "fraction": {"type": "string", "pattern": "^(0|[1-9][0-9]*(/[1-9][0-9]*)?)$"},
        "double": _about(
            "The nearest IEEE 754 double; null where that is infinite.",
            {"type": ["number", "null"]},
        ),
        "logarithm": _record(
            {
                "rounded": _about(f"Correctly rounded to {LOG_DIGITS} digits.", _TEXT),
                "double": {"type": "number"},
            }
        ),
        "sequence": _sequence(),
        "vector": _vector(),
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "exacthmm test vectors",
        "description": "States, symbols and steps count from 0. Logarithms are natural.",
        **file,
        "$defs": definitions,
    }


def _vector() -> Schema:
    learned = {
        name: _about(
            "After one Baum-Welch step on all the sequences; a row with no counts is null.",
            _numbers(len(QUANTITIES[name].axes), open_rows=True),
        )
        for name in LEARNED
    }
    fields = {
        "id": _about("group/name. It never comes to mean other numbers.", _TEXT),
        "initial": _about("[state]", _numbers(1)),
        "transition": _about("[from][to]", _numbers(2)),
        "emission": _about("[state][symbol]", _numbers(2)),
        "final": _about("End weights. With them, no row need sum to 1.", _numbers(1)),
        "transitions": _about("[step][from][to], used in place of transition.", _numbers(3)),
        "sequences": _about("Independent sequences.", _list(_ref("sequence"), minItems=1)),
        **learned,
        "exposes": _about("For each mistake, the fields it changes.", _mapping(_list(_TEXT))),
    }
    return _record(fields, optional=("final", "transitions", *LEARNED))


def _sequence() -> Schema:
    fields: dict[str, Schema] = {"observations": _list(_INDEX, minItems=1)}
    for field, name in LOGS.items():
        fields[name] = _about(QUANTITIES[name].meaning, _numbers(0))
        fields[field] = _about(f"ln {name}; null for ln 0.", _or_null(_ref("logarithm")))
    states = _or_null(_list(_list(_INDEX, minItems=1), minItems=1))
    fields["best_paths"] = _about("Every optimal path; null on zero evidence.", states)
    fields["modes"] = _about("At each step, every most probable state.", states)
    for name in TABLES:
        quantity = QUANTITIES[name]
        table = _numbers(len(quantity.axes))
        fields[name] = _about(quantity.meaning, _or_null(table) if quantity.is_posterior else table)
    return _record(fields)


def _numbers(depth: int, open_rows: bool = False) -> Schema:
    def nested(schema: Schema) -> Schema:
        for level in range(depth):
            schema = _list(_or_null(schema) if open_rows and level == 1 else schema)
        return schema

    return _record({"exact": nested(_ref("fraction")), "double": nested(_ref("double"))})


def _record(fields: dict[str, Schema], optional: Collection[str] = ()) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": [name for name in fields if name not in optional],
        "additionalProperties": False,
    }


def _about(description: str, schema: Schema) -> Schema:
    return {"description": description, **schema}


def _list(items: Schema, **bounds: int) -> Schema:
    return {"type": "array", "items": items, **bounds}


def _mapping(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}
