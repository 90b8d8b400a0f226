"""Linked data: an answer for every IRI that the graph mints, and the dataset's description and downloads."""
