"""Enclosed values that behave as a test wants."""

from exacthmm.core import Enclosed


class Scripted(Enclosed):
    def __init__(self, ball, exact):
        self.ball, self.exact = ball, exact
