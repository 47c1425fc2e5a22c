"""The shipped paytables and their JSON Schema."""
