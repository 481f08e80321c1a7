"""Removing boilerplate, and splitting long texts."""
