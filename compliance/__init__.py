"""Jurisdiction profiles, the checks that they ask for, and reports."""
