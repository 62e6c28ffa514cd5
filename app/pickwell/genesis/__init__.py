"""Genesis: artificial profiles sampled from prior knowledge (Olsson 2003, Papers II and III)."""
