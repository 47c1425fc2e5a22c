"""Settling a dispute: finding a round, replaying it, and exporting it as evidence."""
