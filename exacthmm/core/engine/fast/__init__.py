"""Quicker routes to the recurrence's own results."""
