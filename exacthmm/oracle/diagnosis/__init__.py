"""From failed checks to distinct faults, each with a cause and a small example."""
