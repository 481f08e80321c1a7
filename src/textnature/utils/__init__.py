"""Shared infrastructure: Numba kernels, parallelism, progress reporting and resumable tasks."""
