"""The exact edge of any banked game. docs/mathematics.md has the method, and an order for reading."""
