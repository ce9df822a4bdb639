"""The trellis form, log tables, modes, rankings and batched decoding, right and wrong."""

from itertools import product

import numpy as np
import pytest

from tests.oracle.implementations.correct import log_numpy as right
from tests.oracle.support import checked

SMALL = ["basic", "zeros", "ties", "batches"]


def forward(initial, transitions, evidence, add=np.logaddexp):
    table = [np.log(initial) + np.log(evidence[0])]
    for matrix, weights in zip(np.log(transitions), np.log(evidence[1:]), strict=True):
        table.append(add.reduce(table[-1][:, None] + matrix) + weights)
    return np.array(table)


def backward(transitions, evidence, final):
    table = [np.log(final)]
    for matrix, weights in zip(np.log(transitions[::-1]), np.log(evidence[:0:-1]), strict=True):
        table.append(np.logaddexp.reduce(matrix + weights + table[-1], axis=1))
    return np.array(table[::-1])


def total(initial, transitions, evidence, final):
    return np.logaddexp.reduce(forward(initial, transitions, evidence)[-1] + np.log(final))


def marginals(initial, transitions, evidence, final):
    joint = forward(initial, transitions, evidence) + backward(transitions, evidence, final)
    return np.exp(joint - total(initial, transitions, evidence, final))


def decode(initial, transitions, evidence, final):
    onward, path = np.log(final), []
    for step, scores in reversed(
        list(enumerate(forward(initial, transitions, evidence, np.maximum)))
    ):
        path.insert(0, (scores + onward).argmax())
        onward = np.log(transitions[step - 1][:, path[0]]) if step else None
    return path


def as_trellis(initial, transition, emission, observations):
    transitions = np.tile(transition, (len(observations) - 1, 1, 1))
    return initial, transitions, emission.T[observations], np.ones_like(initial)


def score(path, initial, transition, emission, observations):
    weights = [initial[path[0]]], transition[path[:-1], path[1:]], emission[path, observations]
    return np.log(np.concatenate(weights)).sum()


def top_paths(initial, transition, emission, observations, k):
    states = range(len(initial))
    ranked = [[[state]] for state in states]
    for step in range(1, len(observations)):
        seen = initial, transition, emission, observations[: step + 1]
        longer = [[[*p, to] for paths in ranked for p in paths] for to in states]
        ranked = [sorted(paths, key=lambda p: -score(p, *seen))[:k] for paths in longer]
    scored = [(p, score(p, initial, transition, emission, observations)) for r in ranked for p in r]
    return sorted(scored, key=lambda pair: -pair[1])[:k]


def modes(*arguments):
    return right.smoothed(*arguments).argmax(axis=1)


def padded_paths(initial, transition, emission, sequences):
    longest = max(map(len, sequences))
    padded = [(np.pad(each, (0, longest - len(each))), len(each)) for each in sequences]
    return [right.best_path(initial, transition, emission, each)[:n] for each, n in padded]


def first_matrix_only(initial, transitions, evidence, final):
    return total(initial, transitions[:1].repeat(len(transitions), axis=0), evidence, final)


def test_right_code_passes():
    report = checked(
        [*SMALL, "range"],
        budget=25,
        trellis_log_likelihood=total,
        trellis_smoothed=marginals,
        trellis_best_path=decode,
        trellis_log_backward=lambda _, *rest: backward(*rest),
        log_forward=lambda *a: forward(*as_trellis(*a)[:3]),
        log_backward=lambda *a: backward(*as_trellis(*a)[1:]),
        posterior_path=modes,
        posterior_path_log_probability=lambda *a: score(modes(*a), *a),
        batch_best_path=lambda *a: [right.best_path(*a[:3], each) for each in a[3]],
    )
    assert report.ok
    assert len({check.operation for check in report.checks}) == 9
    assert checked(SMALL, top_paths=top_paths).ok


@pytest.mark.parametrize(
    ("name", "function", "cause"),
    [
        ("trellis_log_likelihood", lambda *a: total(*a[:3], a[3] ** 0), "final-ignored"),
        ("trellis_best_path", lambda *a: decode(*a[:3], a[3] ** 0), "final-ignored"),
        ("trellis_log_likelihood", lambda p, a, *r: total(p, a[::-1], *r), None),
        ("trellis_log_likelihood", lambda *a: min(total(*a), 0), None),
        ("log_forward", lambda *a: forward(*as_trellis(*a)[:3], np.maximum), "max-for-sum"),
        ("log_forward", lambda *a: np.log(right.filtered(*a)), "scaled-for-joint"),
        ("posterior_path", right.best_path, "path-for-modes"),
        ("batch_best_path", padded_paths, "padding-counted"),
        ("top_paths", lambda *a: top_paths(*a)[:1] * a[4], None),
        ("top_paths", lambda *a: top_paths(*a[:4], a[4] - 1), None),
        ("smoothed", lambda *a: right.smoothed(*a) * a[2][0, a[3], None], "unnormalized"),
    ],
)
def test_wrong_code_is_caught(name, function, cause):
    (fault,) = checked(["basic", "batches"], budget=50, **{name: function}).faults
    assert (fault.cause and fault.cause.id) == cause
    assert fault.example.instance.case.states <= 3
    assert fault.example.instance.case.steps <= 4


def test_a_trellis_with_one_matrix_can_say_so():
    (fault,) = checked(trellis_log_likelihood=first_matrix_only).faults
    assert fault.declaration == "TIME_VARYING = False"
    assert checked(trellis_log_likelihood=first_matrix_only, TIME_VARYING=False).ok


def test_the_rankings_above_are_right():
    arguments = np.array([0.3, 0.7]), np.eye(2) * 0.5 + 0.25, np.eye(2) * 0.8 + 0.1, [0, 1, 1]
    scores = sorted((score(list(p), *arguments) for p in product((0, 1), repeat=3)), reverse=True)
    assert [each for _, each in top_paths(*arguments, 5)] == scores[:5]
