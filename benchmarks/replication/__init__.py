"""The papers' results compared with ours: `python -m benchmarks.replication DATA`."""
