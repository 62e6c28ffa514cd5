"""The core that every recommender shares, and the recommenders of configurations."""
