"""How far answers can be trusted, measured on documents that are held out of the model."""
