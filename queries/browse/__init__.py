"""Looking things up in a graph: classes, terms and their statistics."""
