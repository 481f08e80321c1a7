"""The protocols of the two papers."""
