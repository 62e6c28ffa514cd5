"""Measures the recommenders of configurations on past sales."""
