"""The SPARQL endpoint. Strangers' queries run only in sandboxed worker processes."""
