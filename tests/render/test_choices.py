from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest
from hypothesis import assume, given

from exacthmm.core.problem import Problem, Query
from exacthmm.mistakes import Question
from exacthmm.quantities import QUANTITIES
from exacthmm.render.notation import Notation
from exacthmm.render.worksheets.choices import choices
from tests.render.support import LEDGER, LOGS
from tests.strategies import trellises


def offered(run, name, notation=None, count=26, seed=0, **query):
    notation = notation or Notation()
    question = Question(
        Problem.of(run), QUANTITIES[name], Query(**query), notation.scale, {"lazy": True}
    )
    found = choices(question, notation, count, Random(seed))
    return {choice.text: choice.mistake and choice.mistake.id for choice in found}


def test_wrong_answers_are_those_of_mistakes():
    found = offered(LEDGER, "forward", t=2, state="B")
    assert found["0.104"] is None
    assert found["0.056"] == "max-for-sum"
    assert found["0.128"] == "transposed-transition"  # (0.3 x 0.3 + 0.1 x 0.7) x 0.8


def test_mistakes_of_method_come_first_and_the_right_answer_moves():
    draws = [offered(LEDGER, "likelihood", count=4, seed=seed) for seed in range(20)]
    assert {len(found) for found in draws} == {4}
    assert not {"decimal-slip", "log-for-value"} & {m for found in draws for m in found.values()}
    assert {list(found).index("0.08944") for found in draws} == {0, 1, 2, 3}


def test_a_value_rounded_along_the_way_is_not_offered_as_wrong():
    found = offered(LOGS, "forward", Notation(places=1, scale="ln"), t=3, state="O")
    assert found.pop("-2.7") is None
    assert len(found) > 3
    assert all(abs(Decimal(text) + Decimal("2.7")) > Decimal("0.1") for text in found)


@pytest.mark.parametrize("name", ["likelihood", "best_path", "posterior_path"])
@given(run=trellises)
def test_exactly_one_choice_is_right(name, run):
    paths = run.enumerate()
    assume(paths.likelihood())

    def is_right(text):
        if name == "likelihood":
            return "inf" not in text and Fraction(text) == paths.likelihood()
        path = run.positions(text.split())
        if name == "best_path":
            return paths.path_probability(run.named(path)) == paths.best_path_probability()
        return all(row[i] == max(row) for i, row in zip(path, paths.smoothed(), strict=True))

    found = offered(run, name)
    assert [is_right(text) for text in found] == [mistake is None for mistake in found.values()]
    assert list(found.values()).count(None) == 1
