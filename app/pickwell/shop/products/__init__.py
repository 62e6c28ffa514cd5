"""The products on sale: their versions and stock."""
