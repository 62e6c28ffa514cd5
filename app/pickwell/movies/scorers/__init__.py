"""Ways to score every film for one history. Each follows `recommend.scorer.Scorer[History]`."""
