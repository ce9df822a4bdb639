"""Lays out trellises and state diagrams."""
