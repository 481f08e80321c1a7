"""Measure selection."""
