"""Forward-backward in which one pass, or the step that joins the two, is wrong on its own."""

from collections.abc import Callable
from typing import Any

from exacthmm.core import sums
from exacthmm.core.arithmetic import Arithmetic
from exacthmm.core.chain import Chain, Matrix, Pooled
from exacthmm.core.recurrence import sweep, weigh
from exacthmm.core.semirings import SUM_PRODUCT
from exacthmm.core.trellis import Trellis
from exacthmm.mistakes.model import Question

Change = Callable[[Chain], Chain]
Table = Callable[[Question], Any]


def is_rectangular(run: Trellis) -> bool:
    return len({len(labels) for labels in run.labels}) == 1


def unchanged(chain: Chain) -> Chain:
    return chain


def transposed(chain: Chain) -> Chain:
    return chain._replace(matrices=chain.matrices.map(Matrix.transposed))


def lagging(chain: Chain) -> Chain:
    """Each step after the first has the evidence of the step before it."""
    return chain._replace(evidence=Pooled.of([chain.evidence[0], *chain.evidence.part(0, -1)]))


def smoothed_with(
    forward: Change = unchanged, backward: Change = unchanged, after_evidence: bool = False
) -> Table:
    """Smoothing in which each pass runs on its own chain."""

    def formula(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
        behind = [column for _, column in sweep(SUM_PRODUCT, forward(chain))]
        mirror = backward(chain).reversed()
        ahead = [pair[after_evidence] for pair in sweep(SUM_PRODUCT, mirror)][::-1]
        joint = (weigh(SUM_PRODUCT, behind[step], ahead[step]) for step in steps)
        return sums.normalized(arithmetic, chain, joint)

    def table(question: Question) -> Any:
        run = question.run
        return (
            run.table(formula, question.query.t, **question.form) if is_rectangular(run) else None
        )

    return table


def pairwise_with(backward: Change = unchanged, joining: Change = unchanged) -> Table:
    """Pairs whose backward pass, or whose edge and evidence between the passes, is wrong."""

    def formula(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
        behind = [column for _, column in sweep(SUM_PRODUCT, chain)]
        ahead = [arriving for arriving, _ in sweep(SUM_PRODUCT, backward(chain).reversed())][::-1]
        middle = joining(chain)
        joint = (
            sums.edge_masses(
                behind[step],
                middle.matrices[step],
                weigh(SUM_PRODUCT, ahead[step + 1], middle.evidence[step + 1].values),
            )
            for step in steps
        )
        return sums.normalized(arithmetic, chain, joint)

    def table(question: Question) -> Any:
        run, t = question.run, question.query.t
        return run.edge_table(formula, t, **question.form) if is_rectangular(run) else None

    return table


def pairs_transposed(question: Question) -> Any:
    return [list(zip(*matrix, strict=True)) for matrix in question.table(t=None)]


def backward_with_evidence(question: Question) -> Any:
    run, query = question.run, question.query
    mirror = Trellis.of_chain(run.labels[::-1], run.chain.reversed(), run.arithmetic)
    t = None if query.t is None else len(run) + 1 - query.t
    table = mirror.forward(t, normalized=query.normalized, **question.form)
    return table[::-1] if t is None else table
