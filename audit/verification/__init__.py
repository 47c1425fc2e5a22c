"""Checking a whole log: its signature, its file, every control and every payout."""
