# A side bet on a seat's two cards and the flop. Below a pair of aces it loses.
# A hand gets the highest line that it reaches.
format: 1
name: aa-bonus
ranking: five_card
pays:
  royal_flush: 100 to 1
  straight_flush: 50 to 1
  four_of_a_kind: 40 to 1
  full_house: 30 to 1
  flush: 20 to 1
  pair_of_aces: 7 to 1
