"""The one recurrence over chains of unnamed weights, and all that is computed from it."""
