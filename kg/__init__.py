"""What the graph is: ontology and IRIs, documents, schemes, terms, weights, the store and its generations."""
