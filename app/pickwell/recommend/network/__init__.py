"""`bayesian_network`: a belief net over the attributes, learned from orders."""
