"""A game's mathematics and the shuffle's statistics."""
