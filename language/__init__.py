"""The words that games and pages share, in four languages, and the sections that hold them."""
