"""Simulated readers of a labelled corpus (Paper I, sections 5 and 6)."""
