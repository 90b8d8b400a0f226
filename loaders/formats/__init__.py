"""File formats as rows and records, for the readers of documents and of schemes alike."""
