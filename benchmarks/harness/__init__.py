"""What the benchmarks share: timed commands, servers and their clients, and tables."""
