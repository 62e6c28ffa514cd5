"""Studies that measure the recommenders, and their reports."""
