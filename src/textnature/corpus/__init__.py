"""The Corpus type: aligned texts, ids and labels."""
