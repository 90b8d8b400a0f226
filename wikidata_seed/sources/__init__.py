"""Wikidata's items, from a dump or from its services."""
