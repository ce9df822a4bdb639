"""Exact numbers, certified balls around them, and the digits that people print."""
