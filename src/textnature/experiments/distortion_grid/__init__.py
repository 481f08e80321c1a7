"""The protocol of Granados, Koroutchev and Rodríguez: how trees degrade as word order is destroyed.

`plan` validates the request and finds the distinct distortions, `timing` estimates their cost,
`running` builds and scores a tree for each, and `scores` computes the paper's summary statistics.
"""
