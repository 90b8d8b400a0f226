"""Plumbing that knows nothing of graphs: files, processes, sparse rows, HTTP."""
