"""The log itself: its entries, its file, its signed head, and reading it with proofs."""
