"""Reads a checkout of BuildCores OpenDB. fields.toml maps its fields, and product.toml holds the rules."""
