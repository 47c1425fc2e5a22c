"""Jurisdiction profiles as YAML, and their JSON Schema."""
