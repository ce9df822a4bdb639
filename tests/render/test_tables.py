import csv
import io
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from exacthmm.errors import InputError
from exacthmm.render.escaping import beyond_pdflatex, for_html, for_latex
from exacthmm.render.tables import FORMATS, Table, render_table
from tests.render.support import AWKWARD, Page, compiled

MARKUP = [*AWKWARD, "*a*", "_a_", "[a](b)", "`c`", "~~d~~", "a\\", "&amp;", "$x$", "a--b", "%#{}^"]
NAMES = Table(MARKUP[:2], [[name, name] for name in MARKUP], "1. <i>x</i>")


@pytest.mark.parametrize("format", FORMATS)
def test_numbers_keep_their_text(format):
    numbers = ["0.30000", "1e5", "007", "1" * 40, "559/6250"]
    text = render_table(Table(["n"], [[number] for number in numbers]), format)
    assert all(number in text for number in numbers)


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_browser_would_show_the_names(format):
    text = render_table(NAMES, format)
    if format == "markdown":
        text = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    page = Page(text)
    assert page.texts["td"][::2] == MARKUP
    assert page.texts["th"] == MARKUP[:2]
    assert page.texts["p" if format == "markdown" else "caption"] == [NAMES.caption]


@given(st.text("a_*`|\\<>&[]()~!#-$ é", min_size=1).map(str.strip).filter(bool))
def test_any_name_survives_markdown(name):
    text = render_table(Table(["n", "m"], [[name, "1"]], name), "markdown")
    page = Page(MarkdownIt().enable(["table", "strikethrough"]).render(text))
    assert (page.texts["td"], page.texts["p"]) == ([name, "1"], [name])


def test_csv_holds_no_formula_but_keeps_negative_numbers():
    cells = ["=1+1", "+A1", "-A1", "@x", " =1", "-1+1", "-2.5", "-1e-7", "-inf", 'a,"b"', "x|y"]
    [header, row] = csv.reader(io.StringIO(render_table(Table(cells, [cells], "unseen"), "csv")))
    assert header == row == [f"'{cell}" for cell in cells[:6]] + cells[6:]


@pytest.mark.parametrize("format", FORMATS)
def test_control_characters_are_spelled_out(format):
    text = render_table(Table(["n"], [["\x1b[2J\ra\nb\u202e"]], "\x07"), format)
    assert text.replace("\n", "").isprintable()
    assert "x1b" in text


@given(st.text(st.characters()))
def test_any_text_is_well_formed_xml(text):
    assert len(ElementTree.fromstring(f'<a b="{for_html(text)}">{for_html(text)}</a>')) == 0


def test_pdflatex_shows_the_names(tmp_path):
    empty = render_table(Table(["a", "b"], []), "latex")
    table = render_table(NAMES, "latex")
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern}"
    text, _ = compiled(rf"{preamble}\begin{{document}}{table}\par{empty}\end{{document}}", tmp_path)
    assert all(name in text.split() for name in MARKUP)


def test_pdflatex_sets_every_character_that_we_say_it_can(tmp_path):
    signs = [chr(code) for code in range(0x20, 0x2300)]
    allowed = [for_latex(sign) for sign in signs if not beyond_pdflatex(for_latex(sign))]
    assert {"é", "ł", "ß", r"\ensuremath{\alpha}"} <= set(allowed)
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern}"
    _, log = compiled(rf"{preamble}\begin{{document}}{' '.join(allowed)}\end{{document}}", tmp_path)
    assert "Missing character" not in log
    assert beyond_pdflatex(for_latex("e\u0301 晴 ж")) == ["晴", "ж"]


def test_an_unknown_format_names_the_nearest():
    with pytest.raises(InputError, match="did you mean 'markdown'"):
        render_table(NAMES, "markdwn")
