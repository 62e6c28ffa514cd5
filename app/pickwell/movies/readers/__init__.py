"""Files of films and ratings."""
