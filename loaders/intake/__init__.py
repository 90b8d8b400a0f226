"""Changing a graph's inputs: which records are added, merged, refused or removed."""
