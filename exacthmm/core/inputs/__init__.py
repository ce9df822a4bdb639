"""Checks the names and numbers that users give, and makes them exact."""
