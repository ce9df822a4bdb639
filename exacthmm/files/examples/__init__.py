"""The keys of an example file: reading them, writing them, and their schema."""
