"""Pairwise gains from an inverted index, one pair at a time: for few texts, or several orders."""
