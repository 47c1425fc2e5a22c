"""Jurisdiction profiles, the checks that they ask for, the return monitor and the register of checks."""
