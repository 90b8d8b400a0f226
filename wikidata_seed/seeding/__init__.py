"""From links to proposals and QuickStatements batches."""
