"""One module for each user function."""
