"""What `check` prints and saves."""
