"""People's work in a graph's `review` folder: logs, queues and decisions."""
