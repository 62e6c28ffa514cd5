"""Cluster-based help (Olsson 2003, Paper III, section 5): articles, spec sheets and their topics."""
