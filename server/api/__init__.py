"""The REST routes: our own, the paper's and Annif's, all over `queries.predict.predictor`."""
