"""The HTTP service: SPARQL endpoint, linked data, REST and pages."""
