"""Bytes and text from directories, archives and standard input."""
