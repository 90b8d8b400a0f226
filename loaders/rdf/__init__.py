"""A generation's triples, and the store that holds them."""
