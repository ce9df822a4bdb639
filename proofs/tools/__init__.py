"""What the proofs share: unknown weights, and the means to reason about them."""
