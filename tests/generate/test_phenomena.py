"""What is generated shows what was asked for, by an independent reading of the written file."""

from itertools import combinations, combinations_with_replacement
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exacthmm.files.loading import parse
from exacthmm.generate import PHENOMENA, ImpossibleError, generate
from exacthmm.generate.candidates.drafts import drawn, nudged
from exacthmm.generate.candidates.sketch import Sketch
from exacthmm.generate.random_choices import RandomChoices
from exacthmm.generate.request import Request
from exacthmm.verify import verify_example
from tests.generate.by_definition import Raw, enumerated, recurred

CONTRADICTIONS = [
    {"tie", "unique-best"},
    *({"all-positive", name} for name in ("modes-impossible", "unreachable")),
    *({"zero-evidence", name} for name in PHENOMENA.keys() - {"zero-evidence", "unreachable"}),
]
SATISFIABLE = [
    pair for pair in combinations_with_replacement(PHENOMENA, 2) if set(pair) not in CONTRADICTIONS
]


def shown(case):
    raw = Raw.of(case.document())
    return enumerated(raw) if len(raw.observations) < 9 else recurred(raw)


@pytest.mark.parametrize("pair", SATISFIABLE, ids="+".join)
def test_each_phenomenon_and_satisfiable_pair(pair):
    for seed in range(3):
        case = generate(pair, seed=seed)
        assert set(pair) <= shown(case)
        assert all(sum(row) == 1 for row in Raw.of(case.document()).rows)
    assert verify_example(parse(case.text()), strict=True).ok


@pytest.mark.parametrize("pair", [p for p in combinations(PHENOMENA, 2) if p not in SATISFIABLE])
def test_the_other_pairs_are_impossible(pair):
    with pytest.raises(ImpossibleError, match="contradicts"):
        generate(pair)


@pytest.mark.parametrize(
    ("phenomena", "options"),
    [
        ("modes-impossible tie greedy-fails filter-differs unreachable", {}),
        ("modes-impossible", {"symbols": 1, "length": 2}),
        ("modes-impossible", {"topology": "left-to-right", "length": 5}),
        ("modes-differ tie", {"states": 2, "length": 3, "denominator": 4}),
        ("tie all-positive", {"denominator": 100}),
        ("tie", {"denominator": 7, "states": 4, "symbols": 3}),
        ("tie", {"denominator": 1000, "states": 2, "length": 2}),
        ("filter-differs", {"states": 20, "symbols": 200, "length": 30}),
        ("zero-evidence", {"states": 1, "length": 1}),
        ("modes-impossible tie", {"states": 5, "symbols": 4, "length": 10}),
        ("greedy-fails unique-best", {"states": 12, "length": 60}),
        ("underflow", {"length": 400}),
    ],
)
def test_other_sizes(phenomena, options):
    case = generate(phenomena, **options)
    assert set(phenomena.split()) <= shown(case)
    raw = Raw.of(case.document())
    assert (len(raw.initial), len(raw.emission[0]), len(raw.observations)) == (
        options.get("states", 3),
        options.get("symbols", 2),
        options.get("length", 4),
    )
    unit = options.get("denominator", 10)
    assert all(unit % value.denominator == 0 for row in raw.rows for value in row)


def test_left_to_right_starts_in_the_first_state_and_never_goes_back():
    raw = Raw.of(generate(topology="left-to-right", states=4).document())
    assert raw.initial == [1, 0, 0, 0]
    assert all((raw.transition[i][j] > 0) == (j >= i) for i in range(4) for j in range(4))


@pytest.mark.parametrize("seed", range(4))
def test_an_unscaled_float_forward_pass_underflows(seed):
    raw = Raw.of(generate("underflow", seed=seed).document())
    column = [float(raw.initial[i] * raw.emission[i][raw.observations[0]]) for i in raw.states]
    for y in raw.observations[1:]:
        column = [
            sum(column[i] * raw.transition[i][j] for i in raw.states) * raw.emission[j][y]
            for j in raw.states
        ]
    assert sum(column) == 0.0


@given(
    seed=st.integers(0, 10**6),
    states=st.integers(1, 3),
    symbols=st.integers(1, 3),
    length=st.integers(1, 4),
    denominator=st.integers(2, 10),
)
def test_steering_and_deciding_agree_with_the_definitions(seed, **sizes):
    chance = RandomChoices(seed)
    draft = drawn(Request.of((), **sizes).shape, chance, sparse=True)
    for _ in range(8):
        draft = nudged(draft, chance, sparse=True)
        sketch, model = Sketch(draft), draft.problem().model
        raw = Raw(model.initial, model.transition, model.emission, draft.sequences[0])
        expected = enumerated(raw)
        assert recurred(raw) == expected
        defined = PHENOMENA if sketch.total else ("zero-evidence", "unreachable", "all-positive")
        assert {name for name in defined if PHENOMENA[name].holds(sketch.run)} == expected
        assert {name for name in defined if not PHENOMENA[name].distance(sketch)} == expected


def test_the_docs_give_each_meaning():
    page = (Path(__file__).parents[2] / "docs" / "generate.md").read_text()
    assert all(f"| `{each.name}` | {each.meaning} |" in page for each in PHENOMENA.values())
