"""Checks a floating-point implementation against exact arithmetic; `suite.check` is the way in."""
