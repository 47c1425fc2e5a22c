"""Showdown: the seats play each other for a pot, with one round of calling or folding."""
