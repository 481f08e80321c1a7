"""Texts from probabilistic context-free grammars, whose context and entropy are known exactly."""
