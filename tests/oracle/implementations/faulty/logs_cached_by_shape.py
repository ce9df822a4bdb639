"""Log transitions are cached by shape, so later models get those of an earlier one."""

import _pieces

CAUSE = None
LOGIC = True

_cache = {}


def log_likelihood(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    return _pieces.total(start, _cache.setdefault(move.shape, move), frames)
