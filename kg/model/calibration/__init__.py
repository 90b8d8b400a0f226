"""How far answers can be trusted: confidences, and what may be promised for a document."""
