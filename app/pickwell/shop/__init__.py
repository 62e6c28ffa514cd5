"""What a running shop stores and does."""
