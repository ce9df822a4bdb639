from exacthmm.errors import InputError
from exacthmm.files.loading import parse
from exacthmm.render.reports.html import report_html
from exacthmm.verify import verify_example
from tests.render.support import AWKWARD_FILE, LEDGER_FILE, Page, in_chromium

HOMEWORK = """\
claims:
  - likelihood: 0.0894
  - forward: |
      | state | 1   | 2     | 3      |
      |-------|-----|-------|--------|
      | A     | 0.3 | 0.108 | 0.0705… |
      | B     | 0.1 | 0.056 | ?      |
  - best_path: A B A
"""
MAXIMA = "claims:\n  - forward: |\n      t,A,B\n      1,0.3,0.1\n      2,0.096,0.056\n"


def report(text, file="homework.yaml", strict=False):
    return verify_example(parse(text, file), strict=strict)


def cells(page):
    return [text.replace("\xa0", " ") for text in page.texts["td"]]


def test_the_pasted_table_keeps_its_layout_and_says_each_verdict_in_words():
    page = Page(report_html([report(LEDGER_FILE + HOMEWORK)]))
    assert page.texts["th"][3:7] == ["state", "1", "2", "3"]
    assert cells(page)[3:11] == [
        *("A", "0.3 ✓ exact", "0.108 ✓ exact", "0.0705… → 0.0706 ≈ truncated"),
        *("B", "0.1 ✓ exact", "0.056 → 0.104 ✗ wrong", "?"),
    ]
    assert "A B A → A A A ✗ wrong" in cells(page)


def test_a_likely_mistake_is_explained_under_its_table():
    page = Page(report_html([report(LEDGER_FILE + MAXIMA)]))
    assert page.texts["li"][0].startswith("line 11, forward(t=2, state=A): it looks as if")
    assert "max-for-sum" in page.texts["li"][0]


def test_strict_marks_a_truncated_value_as_failing():
    page = Page(report_html([report(LEDGER_FILE + HOMEWORK, strict=True)]))
    assert "0.0705… → 0.0706 ✗ truncated" in cells(page)


def test_a_table_without_a_header_has_none():
    claims = "claims:\n  - forward: |\n      0.3 0.1\n      0.108 0.104\n      0.07056 0.01888\n"
    page = Page(report_html([report(LEDGER_FILE + claims)]))
    assert "th" not in page.texts
    assert len(cells(page)) == 6


def test_a_class_gets_an_overview():
    reports = [
        report(LEDGER_FILE + MAXIMA, "a.yaml"),
        report(LEDGER_FILE + "claims:\n  - likelihood: 0.08944", "b.yaml"),
        report(LEDGER_FILE, "c.yaml"),
    ]
    page = Page(report_html(reports, [InputError("no <such> key", file="d.yaml", line=2)]))
    assert page.texts["h1"] == ["1 of 4 files hold"]
    assert page.texts["a"] == ["a.yaml", "b.yaml", "c.yaml"]
    assert "max-for-sum" in cells(page)[2]
    assert cells(page)[4] == "✓ holds: 1 exact"
    assert "nothing to check" in cells(page)[7]
    assert page.texts["li"][0] == "✗ d.yaml:2: no <such> key"


def test_chromium_shows_names_as_text(tmp_path):
    claims = """\
claims:
  - best_path: ["a_b&c", "<b>"]
  - forward: |
      t,<b>,a_b&c
      1,0.3,0.2
"""
    page = in_chromium(report_html([report(AWKWARD_FILE + claims, "<i>.yaml")]), tmp_path)
    assert not {"b", "i", "script"} & page.texts.keys()
    assert page.texts["th"][-2:] == ["<b>", "a_b&c"]
    assert "a_b&c <b>" in page.texts["del"]
    assert page.texts["h2"][0].startswith("<i>.yaml: </title><script>")
