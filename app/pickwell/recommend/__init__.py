"""The recommenders of configurations."""
