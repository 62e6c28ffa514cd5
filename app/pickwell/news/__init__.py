"""A headline reader whose agents recommend peer to peer (Olsson 2003, Paper I)."""
