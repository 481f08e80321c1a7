"""Agreement of a tree or a clustering with labels."""
