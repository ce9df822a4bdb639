"""What Jupyter shows for a model, a trellis or a report: bounded, however large the object."""

from collections.abc import Iterator

from exacthmm.core import HMM, Problem, Query, Trellis
from exacthmm.quantities import QUANTITIES
from exacthmm.render.diagrams.state_diagram import state_diagram
from exacthmm.render.diagrams.trellis_diagram import trellis_diagram
from exacthmm.render.diagrams.trellis_graph import DRAWN_STEPS
from exacthmm.render.formats.blocks import Block, Row
from exacthmm.render.formats.html_page import STYLE, html_blocks
from exacthmm.render.ledgers import laid_out
from exacthmm.render.notation import Notation
from exacthmm.render.working import given_scale
from exacthmm.render.worksheets.givens import model_tables

_TABULATED = 12  # states, and symbols
_LISTED_VALUES = 200
_LONGEST = 24


def html(shown: object) -> str:
    """An HTML fragment. Raises TypeError for anything but an HMM, a Trellis or a Report."""
    if isinstance(shown, HMM):
        return _fragment(html_blocks(list(_model(shown))))
    if isinstance(shown, Trellis):
        return _fragment(html_blocks(list(_trellis(shown))))
    # Someone who only looks at models never needs the verifier.
    from exacthmm.render.reports import html
    from exacthmm.verify import Report

    if not isinstance(shown, Report):
        raise TypeError(f"there is no HTML for a {type(shown).__name__}")
    return _fragment(html.report_section(shown, _LISTED_VALUES), html.STYLE)


def _fragment(body: str, style: str = "") -> str:
    return f'<div class="exacthmm">\n<style>{STYLE}{style}</style>\n{body}\n</div>'


def _model(model: HMM) -> Iterator[Block]:
    notation = Notation(scale=given_scale(Problem((), model)), longest=_LONGEST)
    yield Row(model_tables(model, notation, _TABULATED))
    if max(len(model.states), len(model.symbols)) > _TABULATED:
        yield (
            f"Of {len(model.states):,} states and {len(model.symbols):,} symbols, "
            f"the tables show the first {_TABULATED}."
        )
    yield state_diagram(model, notation)


def _trellis(run: Trellis) -> Iterator[Block]:
    problem = Problem.of(run)
    notation = Notation(scale=given_scale(problem), longest=_LONGEST)
    ordered = run.arithmetic.ordered
    yield trellis_diagram(run, notation, QUANTITIES["viterbi"] if ordered else None)

    def text(_: Query, value: object) -> str:
        return notation.marked(value)

    if len(run) <= DRAWN_STEPS and run.chain.width <= _TABULATED:
        forward = QUANTITIES["forward"].table(problem, lazy=True)
        yield laid_out(problem, QUANTITIES["forward"], forward, Query(), text, notation.scale)
    total = "P(y)" if notation.scale == "linear" else f"{notation.scale} P(y)"
    yield f"{total}: {notation.marked(run.likelihood(lazy=True))}"
