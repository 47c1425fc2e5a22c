"""The only writer of a log: tables, rounds, shifts, rule changes and users."""
