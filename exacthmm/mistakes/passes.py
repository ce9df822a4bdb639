"""Forward-backward in which one pass, or the step that joins the two, is wrong on its own."""

from collections.abc import Callable, Iterator
from functools import partial

from exacthmm.core import TableFormula, Trellis, Values
from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import Chain, Matrix, Vector
from exacthmm.core.engine.marginals import Passes
from exacthmm.core.engine.recurrence import Column, weigh, zero_evidence
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.pooled import Pooled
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
        passes = Passes(SUM_PRODUCT, forward(chain), backward(chain))
        for step, through in enumerate(
            passes.through_vertices(steps.start, steps.stop), steps.start
        ):
            twice = chain.evidence[step].values
            yield weigh(SUM_PRODUCT, through, twice) if after_evidence else through

    return _divided("smoothed", joint)


def pairwise_with(backward: Change = unchanged, joining: Change = unchanged) -> tuple[Variant, ...]:
    """Pairs whose backward pass, or whose edge and evidence between the passes, is wrong."""

    def joint(chain: Chain, steps: range) -> Iterator[Column]:
        passes = Passes(SUM_PRODUCT, chain, backward(chain))
        return map(partial(passes.through_edges, joining(chain)), steps)

    return _divided("pairwise", joint)


def _denominators(chain: Chain) -> Chain:
    def of_vector(vector: Vector) -> Vector:
        return Vector([vector.denominator])

    matrices = chain.matrices.map(lambda matrix: Matrix.from_rows([[matrix.denominator]]))
    return Chain(
        of_vector(chain.initial), matrices, chain.evidence.map(of_vector), of_vector(chain.final)
    )


def _divided(name: str, joint: Joint) -> tuple[Variant, ...]:
    """Wrong joint weights no longer sum to the likelihood, so it matters which one divides them."""

    def by_their_sum(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
        return sums.normalized(arithmetic, chain, joint(chain, steps))

    def by_the_likelihood(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
        if (likelihood := sums.likelihood(arithmetic, chain)) == 0:
            raise zero_evidence(chain)
        # The same passes, on one state that weighs the denominators, give what to divide by.
        for column, (scale,) in zip(
            joint(chain, steps), joint(_denominators(chain), steps), strict=True
        ):
            yield [arithmetic.divide(mass, scale) / likelihood for mass in column]

    def table(formula: TableFormula, question: Question) -> Values:
        fits = is_rectangular(question.run) and not question.run.silent
        return question.tabulated(formula) if fits else None

    divisions = by_their_sum, by_the_likelihood
    return tuple(instead(**{name: partial(table, each)}) for each in divisions)


def pairs_transposed(question: Question) -> Values:
    return [list(zip(*matrix, strict=True)) for matrix in question.table(t=None)]


def backward_with_evidence(question: Question) -> Values:
    run, query = question.run, question.query
    if run.silent:
        return None
    mirror = Trellis.of_chain(run.labels[::-1], run.chain.reversed(), run.arithmetic)
    t = None if query.t is None else len(run) + 1 - query.t
    table = mirror.table(sums.filtered if query.normalized else sums.forward, t, **question.form)
    return table[::-1] if t is None else table
