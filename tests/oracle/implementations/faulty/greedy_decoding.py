"""The decoder commits to the best next state at every step."""

import _pieces

CAUSE = None
LOGIC = True


def best_path(initial, transition, emission, observations):
    arriving, move, frames = _pieces.logs(initial, transition, emission, observations)
    path = []
    for frame in frames:
        path.append((arriving + frame).argmax())
        arriving = move[path[-1]]
    return path
