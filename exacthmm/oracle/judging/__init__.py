"""Judges one answer of an implementation against the exact one."""
