"""Explained subject classification on an RDF knowledge graph."""
