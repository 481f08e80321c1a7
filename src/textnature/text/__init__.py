"""Tokenization, word frequencies, and the distortions that mask and shuffle words."""
