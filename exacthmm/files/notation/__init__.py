"""Printed mathematics."""
