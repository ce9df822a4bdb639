"""The adapters for libraries, and the starters for users' own code, that come with exacthmm."""

from pathlib import Path

_HERE = Path(__file__).parent

LIBRARIES = {
    path.stem.removeprefix("for_").replace("_", "-"): path
    for path in sorted((_HERE / "adapters").glob("for_*.py"))
}

# For each language, the file to copy and the commands that check the copy.
STARTERS = {
    "python": (_HERE / "starters/hmm_check.py", "exacthmm check hmm_check.py"),
    "javascript": (
        _HERE / "starters/hmm_check.mjs",
        'exacthmm check --command "node hmm_check.mjs"',
    ),
    "c++": (
        _HERE / "starters/hmm_check.cpp",
        "c++ -std=c++17 -O2 -o hmm_check hmm_check.cpp && exacthmm check --command ./hmm_check",
    ),
}
