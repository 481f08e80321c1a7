"""Dates in the cells of a table, in the spellings that people and programs use."""
