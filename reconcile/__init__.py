"""Rounds dealt elsewhere, read from a spreadsheet and settled under our rules."""
