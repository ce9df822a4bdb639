"""Test vectors: exact answers as JSON."""
