"""The trellis, the models that compile to it, and learning."""
