"""A worksheet whose parameters are printed as natural logarithms, to one decimal."""

from decimal import Decimal

NAMES = {"states": ["H", "A", "O"], "symbols": ["S", "T"]}
OBSERVED = "T T T S"
LOGS = {
    "initial": ["-1.1", "-1.1", "-1.1"],
    "transition": [["-0.5", "-1.6", "-1.6"], ["-2.3", "-1.2", "-0.5"], ["-1.2", "-1.6", "-0.7"]],
    "emission": [["-0.4", "-1.2"], ["-1.6", "-0.2"], ["-0.7", "-0.7"]],
}


def decimals(*rows):
    return [[Decimal(cell) for cell in row.split()] for row in rows]
