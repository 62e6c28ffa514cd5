"""`auto`, the default recommender: a small model whose settings are fitted to each product's orders."""
