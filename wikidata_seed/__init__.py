"""Terms to Wikidata items, and proposals for Wikidata as QuickStatements batches."""
