"""Pickwell helps people choose."""
