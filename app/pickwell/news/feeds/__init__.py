"""Fetching, parsing and storing feeds."""
