"""Forward-backward in which one pass, or the step that joins the two, is wrong on its own."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import Chain, Matrix, Pooled
from exacthmm.core.engine.recurrence import Column, sweep, weigh, zero_evidence
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.models.lattice import TableFormula
from exacthmm.core.models.trellis import Trellis
from exacthmm.mistakes.mistake import Question, Variant, instead

Change = Callable[[Chain], Chain]
Joint = Callable[[Chain, range], Iterator[Column]]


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
) -> tuple[Variant, ...]:
    """Smoothing in which each pass runs on its own chain."""

    def joint(chain: Chain, steps: range) -> Iterator[Column]:
        behind = [column for _, column in sweep(SUM_PRODUCT, forward(chain))]
        mirror = backward(chain).reversed()
        ahead = [pair[after_evidence] for pair in sweep(SUM_PRODUCT, mirror)][::-1]
        return (weigh(SUM_PRODUCT, behind[step], ahead[step]) for step in steps)

    return _divided("smoothed", joint, Trellis.table)


def pairwise_with(backward: Change = unchanged, joining: Change = unchanged) -> tuple[Variant, ...]:
    """Pairs whose backward pass, or whose edge and evidence between the passes, is wrong."""

    def joint(chain: Chain, steps: range) -> Iterator[Column]:
        behind = [column for _, column in sweep(SUM_PRODUCT, chain)]
        ahead = [arriving for arriving, _ in sweep(SUM_PRODUCT, backward(chain).reversed())][::-1]
        middle = joining(chain)
        for step in steps:
            onward = weigh(SUM_PRODUCT, ahead[step + 1], middle.evidence[step + 1].values)
            yield sums.edge_masses(behind[step], middle.matrices[step], onward)

    return _divided("pairwise", joint, Trellis.edge_table)


def _divided(name: str, joint: Joint, tabulate: Callable[..., Any]) -> tuple[Variant, ...]:
    """Wrong joint weights no longer sum to the likelihood, so it matters which one divides them."""

    def by_their_sum(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
        return sums.normalized(arithmetic, chain, joint(chain, steps))

    def by_the_likelihood(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
        if (likelihood := sums.likelihood(arithmetic, chain)) == 0:
            raise zero_evidence(chain)
        for column in joint(_with_denominators_applied(arithmetic, chain), steps):
            yield [mass / likelihood for mass in column]

    def table(formula: TableFormula, question: Question) -> Any:
        run = question.run
        return (
            tabulate(run, formula, question.query.t, **question.form)
            if is_rectangular(run)
            else None
        )

    return tuple(
        instead({name: partial(table, each)}) for each in (by_their_sum, by_the_likelihood)
    )


def _with_denominators_applied(arithmetic: Arithmetic, chain: Chain) -> Chain:
    def applied(part: Any) -> Any:
        return part.map(lambda weight: arithmetic.divide(weight, part.denominator))

    matrices, evidence = chain.matrices.map(applied), chain.evidence.map(applied)
    return Chain(applied(chain.initial), matrices, evidence, applied(chain.final))


def pairs_transposed(question: Question) -> Any:
    return [list(zip(*matrix, strict=True)) for matrix in question.table(t=None)]


def backward_with_evidence(question: Question) -> Any:
    run, query = question.run, question.query
    mirror = Trellis.of_chain(run.labels[::-1], run.chain.reversed(), run.arithmetic)
    t = None if query.t is None else len(run) + 1 - query.t
    table = mirror.forward(t, normalized=query.normalized, **question.form)
    return table[::-1] if t is None else table
