"""Downloads of the public data that a graph of mathematics is built from."""
