"""From a graph's terms to links, and people's review of them."""
