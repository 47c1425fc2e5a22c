# A side bet on a seat's three cards. Below a pair it loses.
# A hand gets the highest line that it reaches.
format: 1
name: pair-plus
ranking: three_card
pays:
  straight_flush: 40 to 1
  three_of_a_kind: 30 to 1
  straight: 6 to 1
  flush: 3 to 1
  pair: 1 to 1
