"""House variants as YAML, their JSON Schema, and the loader that resolves them."""
