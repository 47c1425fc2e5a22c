"""The games, as pure functions: no files, no clock and no state of their own."""
