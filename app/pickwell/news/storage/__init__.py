"""Tables and queries of the news reader."""
