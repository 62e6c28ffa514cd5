"""Film recommendations."""
