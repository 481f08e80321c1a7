"""Counts, rates and embeddings from which the measures build their features."""
