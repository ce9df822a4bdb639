"""Pages and drawings, and how each file format writes them."""
