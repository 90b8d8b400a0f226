"""The test sets of the accuracy benchmark, and how answers to them are judged."""
