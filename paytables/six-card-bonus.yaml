# A side bet on the best five of a seat's three cards and the dealer's three.
# A hand gets the highest line that it reaches.
format: 1
name: six-card-bonus
ranking: five_card
pays:
  royal_flush: 1000 to 1
  straight_flush: 200 to 1
  four_of_a_kind: 100 to 1
  full_house: 20 to 1
  flush: 15 to 1
  straight: 10 to 1
  three_of_a_kind: 7 to 1
