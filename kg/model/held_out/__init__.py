"""Learning from held-out documents: the folds, their out-of-fold predictions, and what is fitted on those."""
