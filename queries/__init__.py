"""Questions to the graph: prediction, explanation, distributions, statistics and evaluation."""
