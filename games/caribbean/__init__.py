"""Caribbean poker: each seat plays five cards against the dealer's five."""
