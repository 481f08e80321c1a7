"""Two-dimensional embeddings of distance matrices."""
