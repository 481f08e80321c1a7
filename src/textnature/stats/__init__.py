"""The statistics of the verdict on word order."""
