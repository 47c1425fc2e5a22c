"""Games that seats play against the house, each described in YAML and played by this one interpreter."""
