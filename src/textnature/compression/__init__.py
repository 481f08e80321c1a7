"""Code lengths of texts and of pairs of texts."""
