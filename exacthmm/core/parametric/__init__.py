"""Best paths as a function of one free parameter."""
