"""Assigning texts to the user's categories, and clustering the texts that fit none."""
