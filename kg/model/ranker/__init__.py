"""The `full` ranker: its features, the network that scores them, and the split of a score into its parts."""
