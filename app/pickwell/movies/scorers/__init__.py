"""Ways to score every film for one history. Each follows `core.ranking.Scorer[History]`."""
