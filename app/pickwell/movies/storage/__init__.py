"""Films, what users think of them, and the trained model."""
