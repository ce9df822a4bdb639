"""Every function in proofs/ must reject a fitting mistake in exacthmm, or a spoiled witness."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from types import FunctionType
from unittest.mock import patch

import pytest

from exacthmm import Enumeration
from exacthmm.core.engine import best_paths, path_weights, recurrence, sums
from exacthmm.core.engine.chain import Chain, Vector
from exacthmm.core.engine.fast import hardware, products, pruning
from exacthmm.core.engine.semirings import MAX_PRODUCT, SUM_PRODUCT
from proofs.tools import index, worksheet


def _redirected(*arguments, _to, **keywords):
    return _to(*arguments, **keywords)


def mistake_in(function):
    """Makes `function` itself run `wrong(right, ...)`, however its callers got hold of it."""

    def decorate(wrong):
        def apply(monkeypatch, proof):
            right = FunctionType(
                function.__code__, function.__globals__, None, function.__defaults__
            )
            monkeypatch.setattr(function, "__code__", _redirected.__code__)
            monkeypatch.setattr(function, "__kwdefaults__", {"_to": partial(wrong, right)})

        return apply

    return decorate


def spoiled(**changes):
    return lambda monkeypatch, proof: monkeypatch.setattr(proof, "WITNESS", proof.WITNESS | changes)


def with_constant(name, value):
    return lambda monkeypatch, proof: monkeypatch.setattr(proof, name, value)


def misprinted_worksheet(monkeypatch, proof):
    emission = [["-0.4", "-1.2"], ["-1.4", "-0.3"], ["-0.7", "-0.7"]]
    monkeypatch.setitem(worksheet.LOGS, "emission", emission)


@mistake_in(recurrence.enter)
def silent_states_in_any_order(right, semiring, arriving, evidence):
    inner = evidence.inner._replace(order=sorted(evidence.inner.order))
    return right(semiring, arriving, replace(evidence, inner=inner))


@mistake_in(hardware.roundings)
def one_rounding_forgotten(right, steps, states):
    return right(steps, states - 1)


@mistake_in(hardware.around_share)
def half_of_what_is_lacking(right, share, radius, lacking):
    return right(share, radius, lacking / 2)


def share_with_the_radius_of_a_total(monkeypatch, proof):
    monkeypatch.setattr(hardware, "SHARE_RADIUS", hardware.TOTAL_RADIUS)


@mistake_in(pruning.margin)
def margin_one_short(right, weights):
    return right(weights) - 1


@mistake_in(pruning.prune)
def no_margin_on_long_chains(right, chain):
    with patch.object(pruning, "margin", pruning.margin if chain.length < 1_000 else lambda _: 0):
        return right(chain)


@mistake_in(recurrence.propagate)
def transposed_transition(right, semiring, column, matrix):
    return right(semiring, column, matrix.transposed())


@mistake_in(recurrence.propagate)
def first_state_forgotten(right, semiring, column, matrix):
    return right(semiring, [0 * column[0], *column[1:]] if column[1:] else column, matrix)


@mistake_in(recurrence.propagate)
def mean_for_sum(right, semiring, column, matrix):
    count = len(column) if semiring is SUM_PRODUCT else 1
    return [cell / count for cell in right(semiring, column, matrix)]


@mistake_in(recurrence.propagate)
def missing_edges_visited(right, semiring, column, matrix):
    states = range(matrix.height)
    return [semiring.total([semiring.times(column[i], None) for i in states]) for _ in states]


@mistake_in(recurrence.sweep)
def extra_first_transition(right, semiring, chain, *rest):
    matrix = next(iter(chain.matrices.distinct.values()))
    start = recurrence.propagate(semiring, chain.initial.values, matrix)
    return right(semiring, chain._replace(initial=Vector(start)), *rest)


@mistake_in(recurrence.sweep)
def first_emission_twice(right, semiring, chain, *rest):
    start = recurrence.weigh(semiring, chain.initial.values, chain.evidence[0].values)
    return right(semiring, chain._replace(initial=Vector(start)), *rest)


@mistake_in(recurrence.sweep)
def initial_ignored(right, semiring, chain, *rest):
    return right(semiring, chain._replace(initial=chain.initial.map(lambda weight: 1)), *rest)


@mistake_in(recurrence.total)
def final_ignored(right, semiring, chain):
    return semiring.total(recurrence.last_column(semiring, chain))


@mistake_in(Chain.reversed)
def backward_not_transposed(right, chain):
    return right(chain)._replace(matrices=chain.matrices.reversed())


@mistake_in(sums.filtered)
def predicted_for_filtered(right, arithmetic, chain, steps):
    columns = (arriving for arriving, _ in recurrence.sweep(SUM_PRODUCT, chain))
    return sums.normalized(arithmetic, chain, columns)


@mistake_in(sums.smoothed)
def filtered_for_smoothed(right, *arguments):
    return sums.filtered(*arguments)


@mistake_in(sums.scale_factors)
def first_scale_factor_lost(right, *arguments):
    return [[1], *list(right(*arguments))[1:]]


@mistake_in(sums.edge_masses)
def emission_of_the_source(right, before, matrix, after):
    return right(after, matrix, before)


@mistake_in(path_weights.path_posterior)
def posterior_over_the_first_column(right, arithmetic, chain, path):
    first = sums.total(arithmetic, chain.prefix(1))
    return arithmetic.divide(path_weights.path_weight(chain, path), first)


@mistake_in(products.last_column)
def blocks_multiplied_backwards(right, arithmetic, chain):
    class Backwards(arithmetic.dense):
        def __mul__(self, other):
            multiply = arithmetic.dense.__mul__
            product = multiply(other, self) if len(self.rows) > 1 else multiply(self, other)
            return Backwards(product.rows)

    return right(type("Wrong", (type(arithmetic),), {"dense": Backwards})(), chain)


@mistake_in(Enumeration.paths)
def one_path_skipped(right, enumeration):
    return dict(list(right(enumeration).items())[1:])


def min_for_max(monkeypatch, proof):
    monkeypatch.setattr(proof, "MAX_PRODUCT", MAX_PRODUCT._replace(total=partial(min, default=0)))


@mistake_in(best_paths.relax)
def last_tied_predecessor(right, *arguments):
    column, pointers = right(*arguments)
    return column, tuple(tied[-1:] for tied in pointers)


@mistake_in(best_paths.relax)
def pointers_into_dead_cells(right, column, matrix, evidence):
    ones = evidence.map(lambda weight: 1)
    return right(column, matrix, evidence)[0], right(column, matrix, ones)[1]


@mistake_in(best_paths.relax)
def cells_capped_at_one(right, column, *rest):
    return right([min(cell, 1) for cell in column], *rest)


@mistake_in(best_paths.maximisers)
def tie_at_zero(right, values):
    return right(values) or tuple(range(len(values)))


@mistake_in(best_paths.Optima.first)
def traceback_from_first_state(right, optima):
    return right(replace(optima, ends=[0]))


@mistake_in(best_paths.Optima.first)
def traceback_by_last_pointers(right, optima):
    return right(replace(optima, pointers=[[t[::-1] for t in layer] for layer in optima.pointers]))


UNIFORM = [["1/2", "1/2"]] * 2
MISTAKES = {
    "forward": {
        "the_total_is_the_sum_over_paths": transposed_transition,
        "every_length": transposed_transition,
        "one_observation_holds_no_transition": extra_first_transition,
    },
    "silent_sum": silent_states_in_any_order,
    "silent_maximum": silent_states_in_any_order,
    "forward_backward": backward_not_transposed,
    "last_column": predicted_for_filtered,
    "total_probability": transposed_transition,
    "scale_factors": first_scale_factor_lost,
    "path_weights": emission_of_the_source,
    "relabelling": first_state_forgotten,
    "regrouping": {
        "two_steps_are_one_step_by_their_product": transposed_transition,
        "the_blocked_route_keeps_the_steps_in_order": blocks_multiplied_backwards,
    },
    "operation_count": {
        "each_edge_and_each_vertex_is_used_once_a_step": missing_edges_visited,
        "enumeration_visits_every_path": one_path_skipped,
    },
    "viterbi": {
        "the_smt_semiring_is_the_products_max_product": min_for_max,
        "the_total_is_the_maximum_over_paths": [transposed_transition, final_ignored],
        "every_length": [transposed_transition, first_emission_twice, final_ignored],
    },
    "traceback": [last_tied_predecessor, traceback_by_last_pointers, tie_at_zero],
    "traceback_every_length": {
        "the_step": [last_tied_predecessor, pointers_into_dead_cells],
        "the_end": tie_at_zero,
        "traceback_follows_first_pointers": [
            traceback_from_first_state,
            traceback_by_last_pointers,
        ],
    },
    "best_posterior": {
        "dividing_by_the_likelihood_keeps_the_order": posterior_over_the_first_column,
        "the_decoded_path_is_first_in_that_order": traceback_from_first_state,
    },
    "best_within_likelihood": mean_for_sum,
    "rescaling": {
        "no_pointer_changes": cells_capped_at_one,
        "no_posterior_changes": initial_ignored,
    },
    "rounding_bound": {
        "a_share_under_lower_evidence_is_off_by_no_more_than_the_total": half_of_what_is_lacking,
        "errors_add_in_products_and_do_not_grow_in_sums": with_constant("SMALL", True),
        "the_count_of_roundings_covers_every_step": one_rounding_forgotten,
        "the_radii_enclose_a_total_and_a_share": share_with_the_radius_of_a_total,
    },
    "pruning": {
        "a_best_path_scores_within_the_margin": margin_one_short,
        "prune_keeps_whatever_is_within_the_margin": no_margin_on_long_chains,
    },
    "modes_not_best": [spoiled(transition=[[1, 0], [1, 0]]), transposed_transition],
    "zero_evidence": [spoiled(emission=[[1, 0], ["1/2", "1/2"]]), tie_at_zero],
    "modes_impossible": spoiled(initial=["1/5", "1/2", "3/10"]),
    "modes_with_every_transition": spoiled(transition=[[1, 0], ["1/2", "1/2"]]),
    "largest_viterbi_cells": spoiled(transition=UNIFORM),
    "filtering_and_smoothing": [spoiled(transition=UNIFORM), filtered_for_smoothed],
    "joined_sequences": spoiled(transition=UNIFORM),
    "density_above_one": spoiled(widths=[1, 2]),
    "underflow": spoiled(emission=[["3/4", "1/4"]]),
    "baum_welch_fixed_point": spoiled(emission=[["2/3", "1/3"], ["1/3", "2/3"]]),
    "smallest_modes_not_best": {
        "no_smaller_size": filtered_for_smoothed,
        "no_smaller_denominator": with_constant("DENOMINATOR", 4),
        "thirds_are_enough": [with_constant("DENOMINATOR", 2), spoiled(transition=[[0, 1]] * 2)],
    },
    "smallest_modes_impossible": {
        "two_states_are_too_few": with_constant("SAFE_STATES", 3),
        "no_smaller_denominator": with_constant("DENOMINATOR", 4),
        "thirds_are_enough": spoiled(transition=[[0, 0, 1]] * 3),
    },
    "ledgers": transposed_transition,
    "sequence_map": initial_ignored,
    "tie_and_unreachable_vertex": traceback_by_last_pointers,
    "worksheet_literal": [misprinted_worksheet, transposed_transition],
    "worksheet_rounded": [misprinted_worksheet, with_constant("ON_PAPER", SUM_PRODUCT)],
    "worksheet_tenths": misprinted_worksheet,
}


def trials():
    """Each proof function with each of its mistakes, or with None if it has none."""
    for file in index.proof_files():
        proof = import_module(f"proofs.{file.parent.name}.{file.stem}")
        for name in (name for name in vars(proof) if name.startswith("test_")):
            found = MISTAKES.get(file.stem.removeprefix("test_"))
            if isinstance(found, dict):
                found = found.get(name.removeprefix("test_"))
            for mistake in found if isinstance(found, list) else [found]:
                yield pytest.param(proof, name, mistake, id=f"{file.stem}.{name}")


@pytest.mark.parametrize(("proof", "name", "mistake"), list(trials()))
def test_the_proof_rejects_its_mistake(proof, name, mistake, monkeypatch):
    assert mistake is not None, "add a mistake for this proof to MISTAKES"
    mistake(monkeypatch, proof)
    with pytest.raises(AssertionError) as failure:
        getattr(proof, name)()
    assert "gave up" not in str(failure.value)
