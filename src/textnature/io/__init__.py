"""Reading files, tables and archives as documents."""

# Commands write this table, and read it back.
CLUSTERS_FILENAME = "clusters.csv"
