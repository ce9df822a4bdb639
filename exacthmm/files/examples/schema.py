"""The JSON Schema of example files, with which editors complete and check them."""

from typing import Any

from exacthmm.core import PARTS, SCALES
from exacthmm.files.examples.claims import VERDICTS
from exacthmm.quantities import QUANTITIES

Schema = dict[str, Any]
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_TEXT: Schema = {"type": "string"}
_WHOLE: Schema = {"type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9]+$"}


def _collection(item: Schema) -> Schema:
    """A list, a mapping by name, or text to be split or read as a pasted table."""
    return {
        "type": ["array", "object", "string", "number"],
        "items": item,
        "additionalProperties": item,
    }


def _described(description: str, schema: Schema) -> Schema:
    return {"description": description, **schema}


def example_schema() -> Schema:
    names = _collection(_SCALAR)
    vector, matrix = _collection(_SCALAR), _collection(_collection(_SCALAR))
    keys = {
        "title": ("A name for reports and worksheets.", _SCALAR),
        "source": ("Where the example comes from.", _TEXT),
        "notes": ("Free text, which is not read.", {}),
        "version": ("The format version.", {"enum": [1, "1"]}),
        "$schema": ("Where this schema is.", _TEXT),
        "states": ("The names of the states.", names),
        "symbols": ("The names of the symbols.", names),
        "parameters": ("Names that entries and claims may use in formulas.", names),
        "initial": ("The weight of each state at step 1.", vector),
        "prior": ("In place of initial: the weights one transition before step 1.", vector),
        "transition": ("Row = from, column = to.", matrix),
        "transitions": ("One matrix for each step after the first.", _collection(matrix)),
        "emission": ("Row = state, column = symbol.", matrix),
        "final": ("End weights.", vector),
        "orientation": ("With columns, column = from.", {"enum": ["rows", "columns"]}),
        "scale": ("Of the parameters, and the claims' default.", {"enum": list(SCALES)}),
        "stochastic": (
            "False declares free weights, whose rows need not sum to 1.",
            {"type": "boolean"},
        ),
        "observations": ("One sequence; ? is a missing observation.", names),
        "sequences": ("In place of observations: independent sequences.", _collection(names)),
        "known": (
            "The state at some steps, from 1.",
            {"type": "object", "additionalProperties": _SCALAR},
        ),
        "evidence": ("Further weights, one row a step, such as densities.", matrix),
        "paths": ("One labelled path a sequence, to estimate from.", _collection(names)),
        "update": ("The parts that training changes.", _collection({"enum": list(PARTS)})),
        "pseudocount": ("Added to every count: one number, or one a part.", vector),
        "unvisited": (
            "What training does with a row without counts.",
            {"enum": ["keep", "uniform"]},
        ),
        "layers": ("A bare trellis: its vertices, layer by layer.", _collection(names)),
        "edges": ("A bare trellis: one mapping of edges a step.", _collection(matrix)),
        "claims": (
            "The printed values to check.",
            {"type": ["array", "object"], "items": _claim()},
        ),
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "exacthmm example file",
        "type": "object",
        "properties": {name: _described(*entry) for name, entry in keys.items()},
        "additionalProperties": False,
    }


def _claim() -> Schema:
    verdict = {"anyOf": [{"enum": list(VERDICTS)}, {"type": ["array", "object"]}]}
    qualifiers = {
        "t": ("The step, from 1.", _WHOLE),
        "state": ("The state, or the one that an edge leaves.", _SCALAR),
        "to": ("The state that an edge enters.", _SCALAR),
        "symbol": ("The symbol.", _SCALAR),
        "path": ("One state a step.", _collection(_SCALAR)),
        "iteration": ("After so many training steps.", _WHOLE),
        "sequence": ("Which of the sequences, from 1.", _WHOLE),
        "k": ("How many top paths.", _WHOLE),
        "steps": ("The n of n_step_transition.", _WHOLE),
        "normalized": ("Each step's vector is divided by its sum.", {"type": "boolean"}),
        "scale": ("The value is a logarithm.", {"enum": list(SCALES)}),
        "expect": ("The verdict that a known erratum must get.", verdict),
        "time": (
            "Which way time runs in a table whose labels do not say.",
            {"enum": ["down", "across"]},
        ),
        "counts_from": ("The table's label for the first observation.", {"enum": [0, 1, "0", "1"]}),
        "note": ("Free text, which is not read.", {}),
    }
    return {
        "type": "object",
        "properties": {name: {"description": q.meaning} for name, q in QUANTITIES.items()}
        | {name: _described(*entry) for name, entry in qualifiers.items()},
        "additionalProperties": False,
        "oneOf": [{"required": [name]} for name in QUANTITIES],
    }
