"""The models that the search tries, in whole numbers."""
