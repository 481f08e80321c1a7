"""Authorship statistics: style profiles, cohort scores, calibration and contrasts."""
