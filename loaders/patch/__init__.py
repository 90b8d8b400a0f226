"""Small changes to a large graph, without a refit."""
