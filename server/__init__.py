"""The HTTP API and the back-office console."""
