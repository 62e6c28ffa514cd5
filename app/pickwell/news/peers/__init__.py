"""The transport between the agents of separate servers."""
