"""Return monitoring: what was paid, against what the cards dealt and the decisions made were worth."""
