"""The processes, connections and temporary folders of a running server."""
