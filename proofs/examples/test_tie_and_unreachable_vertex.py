"""In the trellis with a tie and an unreachable vertex, s a t and s b t weigh 6, and s a t is
returned.

Method: exact computation, step by step.
Covers: one trellis of three layers.
"""

from exacthmm import Trellis

WITNESS = {
    "layers": [["s"], ["a", "b", "c"], ["t"]],
    "edges": [{"s": {"a": 2, "b": 2}}, {"a": {"t": 3}, "b": {"t": 3}, "c": {"t": 100}}],
}


def test_the_heavy_edge_is_never_used():
    trellis = Trellis(**WITNESS)

    # 1. Nothing enters c, so its edge of weight 100 is on no path of positive weight.
    weights = {"".join(path): weight for path, weight in trellis.enumerate().paths().items()}
    assert weights == {"sat": 6, "sbt": 6, "sct": 0}
    assert trellis.viterbi() == [[1], [2, 2, 0], [6]]

    # 2. a and b tie as predecessors of t, and c has no predecessor.
    assert trellis.backpointer()[1:] == [[("s",), ("s",), ()], [("a", "b")]]

    # 3. Traceback takes the first.
    assert trellis.best_path() == ("s", "a", "t")
    assert list(trellis.best_paths()) == [("s", "a", "t"), ("s", "b", "t")]
