"""Bringing editors' decisions into a graph's inputs, and keeping confidential papers out."""
