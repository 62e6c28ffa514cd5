"""Tables and queries, by feature."""
