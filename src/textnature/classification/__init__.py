"""Predicting one of the known labels, or none."""
