"""Who may do what: the admin token, API keys and rate limits."""
