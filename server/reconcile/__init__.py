"""The Reconciliation API 0.2, with which OpenRefine matches a column of keywords or codes to classes."""

from server.reconcile.routes import blueprint

__all__ = ["blueprint"]
