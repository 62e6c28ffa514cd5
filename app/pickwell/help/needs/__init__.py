"""Needs in plain words: "quiet PC for Blender under 1,500" as requirements, parts and a budget.

`tokens` finds words and amounts, `vocabulary` knows what a product's words mean, `phrases` cuts a text into
what it mentions, and `wishes` turns that into selections.
"""
