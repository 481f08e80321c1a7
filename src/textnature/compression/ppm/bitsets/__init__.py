"""Pairwise gains from bit sets over the texts, many pairs at a time: for many texts, and one order.

The count of a byte s in a context c is a count of the string cs, so its term is charged to that
string. Each string then has three terms, which one pass over the pairs that share it computes. The
strings of length K + 1, a top context and a byte, are handled as one more length of context.
"""
