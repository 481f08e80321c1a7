"""The text of each document format."""
