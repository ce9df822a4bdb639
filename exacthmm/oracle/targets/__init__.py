"""Calls the implementation under test."""
