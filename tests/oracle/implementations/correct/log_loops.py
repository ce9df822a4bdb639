"""Pure Python log space with `math.fsum`. Last state wins ties; zero evidence raises."""

import math

SKIP = ()


def _logs(row):
    return [math.log(p) if p > 0 else -math.inf for p in row]


def _total(terms):
    top = max(terms)
    if top == -math.inf:
        return top
    return top + math.log(math.fsum(math.exp(term - top) for term in terms))


def _distribution(terms):
    total = _total(terms)
    return [math.exp(term - total) for term in terms]


def _require_possible(scores):
    if max(scores) == -math.inf:
        raise ValueError("the model cannot produce these observations")


class Model:
    def __init__(self, initial, transition, emission):
        self.states = range(len(initial))
        self.start = _logs(initial)
        self.move = [_logs(row) for row in transition]
        self.emit = [_logs(row) for row in emission]

    def opening(self, symbol):
        return [self.start[i] + self.emit[i][symbol] for i in self.states]

    def forward(self, observations):
        table = [self.opening(observations[0])]
        for symbol in observations[1:]:
            row = []
            for j in self.states:
                arriving = [table[-1][i] + self.move[i][j] for i in self.states]
                row.append(_total(arriving) + self.emit[j][symbol])
            table.append(row)
        _require_possible(table[-1])
        return table

    def backward(self, observations):
        table = [[0.0 for _ in self.states]]
        for symbol in reversed(observations[1:]):
            ahead = [self.emit[j][symbol] + table[-1][j] for j in self.states]
            table.append([_total([row[j] + ahead[j] for j in self.states]) for row in self.move])
        return table[::-1]

    def decode(self, observations):
        scores, history = self.opening(observations[0]), []
        for symbol in observations[1:]:
            winners = [
                max((scores[i] + self.move[i][j], i) for i in self.states) for j in self.states
            ]
            history.append([source for _, source in winners])
            scores = [winners[j][0] + self.emit[j][symbol] for j in self.states]
        _require_possible(scores)
        score, state = max((scores[i], i) for i in self.states)
        path = [state]
        while history:
            path.append(history.pop()[path[-1]])
        return score, path[::-1]


def log_likelihood(initial, transition, emission, observations):
    return _total(Model(initial, transition, emission).forward(observations)[-1])


def best_path(initial, transition, emission, observations):
    return Model(initial, transition, emission).decode(observations)[1]


def best_path_log_probability(initial, transition, emission, observations):
    return Model(initial, transition, emission).decode(observations)[0]


def filtered(initial, transition, emission, observations):
    return [
        _distribution(row) for row in Model(initial, transition, emission).forward(observations)
    ]


def smoothed(initial, transition, emission, observations):
    model = Model(initial, transition, emission)
    steps = zip(model.forward(observations), model.backward(observations), strict=True)
    return [_distribution([alpha[i] + beta[i] for i in model.states]) for alpha, beta in steps]
