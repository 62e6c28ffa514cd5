"""The stored profiles of each product, and the recommender that a server keeps up to date from them."""
