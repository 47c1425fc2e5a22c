"""Hands, results and views in words, in four languages."""
