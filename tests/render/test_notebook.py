import pytest
import sympy

from exacthmm import HMM
from exacthmm.files.loading import parse
from exacthmm.render.notebook import html
from exacthmm.verify import verify_example
from tests.render.support import AWKWARD, IMPOSSIBLE, LEDGER, LEDGER_FILE, LOGS, TIE, Page, dense


def test_a_model_shows_tables_and_a_picture():
    page = Page(html(dense(AWKWARD)))
    assert page.texts["caption"] == ["start", "transition", "emission"]
    assert set(AWKWARD) <= set(page.texts["th"]) & set(page.texts["text"])
    assert "b" not in page.texts


@pytest.mark.parametrize(
    ("run", "total"),
    [
        (LEDGER, "P(y): 0.08944"),
        (LOGS, "ln P(y): ≈ -2.64263"),
        (TIE, "P(y): 12"),
        (IMPOSSIBLE, "P(y): 0"),
    ],
)
def test_a_trellis_shows_a_picture_and_its_likelihood(run, total):
    page = Page(html(run))
    assert len(page.texts["svg"]) == len(page.texts["table"]) == 1
    assert page.texts["p"][-1] == total


def test_symbols_display():
    p = sympy.Symbol("p")
    model = HMM([p, 1 - p], [[p, 1 - p], [0, 1]])
    assert "1 - p" in Page(html(model)).texts["td"]
    assert Page(html(model.observe([0, 0]))).texts["p"][-1] == "P(y): p**2"


def test_large_objects_stay_small():
    model = dense(40, 100)
    assert "Of 40 states and 100 symbols" in html(model)
    rows = "".join(f"      {t},0.5\n" for t in range(1, 301))
    text = LEDGER_FILE.replace("x y x", "x" * 300) + f"claims:\n  - filtered: |\n      t,A\n{rows}"
    report = verify_example(parse(text))
    assert "Only 200 of 300 values" in html(report)
    for shown in (model, model.observe([0, 1] * 100), LEDGER.model.observe("xy" * 20_000), report):
        assert len(html(shown)) < 150_000


def test_other_objects_are_refused():
    with pytest.raises(TypeError):
        html("text")
