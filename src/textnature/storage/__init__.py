"""Writing output atomically, without destroying an input or an edited file."""
