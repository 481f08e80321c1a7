"""Editing the clusters of a stored run: its model, table and page together."""
