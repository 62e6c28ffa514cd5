"""Past sales, read from the files that shops export."""
