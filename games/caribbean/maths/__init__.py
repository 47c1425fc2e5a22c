"""The house edge of Caribbean poker. docs/mathematics.md has the method, and an order for reading."""
