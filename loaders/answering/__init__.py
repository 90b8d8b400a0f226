"""Files that are put to a graph and not loaded: their records answered, or their answers scored."""
