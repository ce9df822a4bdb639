"""`python -m tests.benchmarks [SECTION]... [--seed N]` checks answers and times them."""

import argparse

from tests.benchmarks import commands, engine, interfaces, kinds

SECTIONS = {
    section.__name__: section
    for section in (
        engine.trained,
        engine.targets,
        engine.shapes,
        engine.uses,
        kinds.kinds,
        engine.growth,
        commands.commands,
        interfaces.interfaces,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
parser.add_argument("--seed", type=int, default=2027)
options = parser.parse_args()
for name in options.sections or SECTIONS:
    SECTIONS[name](options.seed)
