"""Needs in plain words: "quiet PC for Blender under 1,500" as requirements, parts and a budget.

`reading` leads. `phrases` cuts the text's `tokens` into what it mentions, by the product's `vocabulary` and
its `parts`. `amounts` finds what each number is, and `wishes` gathers it all into the reply.
"""
