"""How well a graph classifies documents whose classes are known."""
