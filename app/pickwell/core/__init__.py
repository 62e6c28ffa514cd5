"""What the recommenders of products, films and news share."""
