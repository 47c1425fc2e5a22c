# For a deck with a joker. It makes good hands more common, so they pay less.
format: 1
name: joker
pays:
  five_of_a_kind: 100 to 1
  royal_flush: 50 to 1
  straight_flush: 20 to 1
  four_of_a_kind: 10 to 1
  full_house: 5 to 1
  flush: 4 to 1
  straight: 3 to 1
  three_of_a_kind: 2 to 1
  two_pair: 1 to 1
  pair: 1 to 1
  ace_king: 1 to 1
