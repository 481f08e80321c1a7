"""Clustering algorithms, selection of the cluster count, and cluster naming.

Throughout, `labels` has shape (points,) and uses every integer from 0 to its maximum.
"""
