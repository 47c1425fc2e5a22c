# Oasis poker: a seat may exchange any number of its cards, for a fee.
format: 1
name: oasis
description: Caribbean poker with an exchange of one to five cards
extends: caribbean-exchange
exchange:
  fees: {1: 1, 2: 2, 3: 3, 4: 2, 5: 1}    # cards exchanged: fee in Antes
  forces_bet: [5]                         # whoever exchanges all five must bet
