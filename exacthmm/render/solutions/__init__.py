"""What `solve` prints."""
