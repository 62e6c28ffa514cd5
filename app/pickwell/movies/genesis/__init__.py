"""Artificial film viewers (Olsson and Rudström, 2003)."""
