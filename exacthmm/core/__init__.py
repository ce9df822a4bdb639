"""Numbers, semirings, trellises, models and learning. Nothing here reads or writes."""
