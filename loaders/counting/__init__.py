"""From documents to counted terms, a partition at a time."""
