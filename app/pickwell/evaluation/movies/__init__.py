"""Measures the film recommenders on held-out ratings."""
