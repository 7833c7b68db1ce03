"""Which nodes to start, and keeping them running."""
