"""The review queues. Their pages are empty shells; all that they show comes from routes that need the token."""

from server.review import documents, shell, wikidata

BLUEPRINTS = tuple(part.blueprint for part in (shell, documents, wikidata))
