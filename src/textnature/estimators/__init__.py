"""The scikit-learn faces of the measures, the distortions and the grouping."""
