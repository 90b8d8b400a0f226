"""Files in, triples out: a reader for each format, then counting, fitting and writing a generation."""
