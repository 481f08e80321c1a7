"""PPM code lengths in closed form: every pair's compressed size, without compressing a pair.

The model is PPM with escape method D, update exclusion and no symbol exclusion. Its code length
depends only on final counts, so what two texts gain by sharing a model has terms only for the
contexts that both contain. `docs/methods.md` gives the formulas.

`occurrences` and `contexts` group the bytes by context, and `costs` prices the counts. Two indexes
sum the same integers over the pairs: `postings` is cheaper to build, and `bitsets` for each pair.
"""
