"""What a product is, and the formats that it is read from."""
