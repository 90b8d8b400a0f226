"""Giving the model its training sets, with folds held out and whole."""
