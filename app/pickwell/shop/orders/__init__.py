"""Orders, the hand-off to a web shop, and past sales."""
