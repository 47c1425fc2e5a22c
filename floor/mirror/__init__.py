"""A mirror: another party's copy of a casino's logs, which takes only what is signed and verifies."""
