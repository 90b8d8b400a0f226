"""The `full` ranker: its features, and the networks that score them."""
