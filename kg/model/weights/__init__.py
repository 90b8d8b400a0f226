"""Terms as numbers: their strengths in documents, and the weighted and counted edges from terms to classes."""
