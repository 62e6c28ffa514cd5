"""Feature models in the Universal Variability Language."""
