"""Housebook's public Python surface."""
