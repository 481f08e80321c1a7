"""Cheap stand-ins for a compressor, from the byte n-grams that two texts share."""
