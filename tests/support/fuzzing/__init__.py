"""Fuzzing the product's own readers. `__main__.py` says how to run it, and `targets.py` lists them."""
