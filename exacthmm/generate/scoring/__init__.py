"""How near a candidate is to what was asked for, and how pleasant to work by hand."""
