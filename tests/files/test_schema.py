"""The JSON Schema and the reader agree on what a file may say."""

import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from exacthmm import InputError
from exacthmm.files.examples.keys import KEYS, QUALIFIERS
from exacthmm.files.examples.schema import example_schema
from exacthmm.files.loading import example_files, parse
from tests.examples import FIXTURES, MODEL, ROOT

VALIDATOR = Draft202012Validator(example_schema())
VALUES = [
    None, "", 0, 1, "1", 2, -1, 0.5, 2008, True, False, "yes", "No", "maybe", "A", "rows", " Rows ",
    "linear", "LINEAR", "log", "keep", "Uniform", "down", "Across", "close", "Wrong", "rong",
    "transition", "transitoin", "Initial, emission", "initial emision", ["Transition"],
    ["transitoin"], [], [0.5, 0.5], [[0.5, 0.5], [0.5, 0.5]], {"transition": 1}, {"Emission": 1},
    {"transitoin": 1}, {"A": 0.5, "B": 0.5}, {"1": "A"}, {"verdict": "wrong"}, [{"verdict": "no"}],
]  # fmt: skip


def verdicts(**keys):
    """Of the reader, and of the schema."""
    document = yaml.safe_load(MODEL) | keys
    try:
        parse(json.dumps(document))
    except InputError:
        return False, VALIDATOR.is_valid(document)
    return True, VALIDATOR.is_valid(document)


def test_the_published_schema_is_current_and_accepts_the_fixtures():
    assert VALIDATOR.schema == json.loads((ROOT / "docs/example.schema.json").read_text())
    VALIDATOR.check_schema(VALIDATOR.schema)
    for file in example_files([FIXTURES]):
        VALIDATOR.validate(json.loads(json.dumps(yaml.safe_load(file.read_text()))))


@pytest.mark.parametrize("name", KEYS)
def test_the_schema_accepts_whatever_is_read(name):
    assert [value for value in VALUES if verdicts(**{name: value}) == (True, False)] == []


@pytest.mark.parametrize(
    "name", ["title", "source", "version", "orientation", "stochastic", "update", "unvisited"]
)
def test_they_agree_on_a_setting(name):
    assert [value for value in VALUES if len(set(verdicts(**{name: value}))) > 1] == []


@pytest.mark.parametrize("name", QUALIFIERS)
def test_they_agree_on_a_qualifier(name):
    depends_on_the_claim = name not in ("scale", "expect", "time", "counts_from", "normalized")
    for value in VALUES:
        read, valid = verdicts(
            claims=[{"forward": "?" if name != "expect" else 1, "t": 1, "state": "A", name: value}]
        )
        assert read == valid or (valid and depends_on_the_claim), value


@pytest.mark.parametrize(
    ("keys", "is_right"),
    [
        ({"Title": "x", "UPDATE": "initial"}, True),
        ({"titel": "x"}, False),
        ({"pseudocount": {"Emission": 1}}, True),
        ({"pseudocount": {"emision": 1}}, False),
        ({"claims": {"likelihood": 1, "Best path": "A A A"}}, True),
        ({"claims": {"likelihood": 1, "t": 1}}, False),
        ({"claims": [{"Forward": [1, 1], "T": 1, "normalised": "yes"}]}, True),
        ({"claims": [{"best-path": "A A A"}]}, True),
        ({"claims": [{"likelyhood": 1}]}, False),
        ({"claims": [{"likelihood": 1, "best_path": "A A A"}]}, False),
        ({"claims": [{"t": 1}]}, False),
    ],
)
def test_they_agree_on_the_keys(keys, is_right):
    assert verdicts(**keys) == (is_right, is_right)
