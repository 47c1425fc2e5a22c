# The standard table, with more for a straight, a flush, a full house and four of a kind.
format: 1
name: generous
pays:
  royal_flush: 100 to 1
  straight_flush: 50 to 1
  four_of_a_kind: 25 to 1
  full_house: 10 to 1
  flush: 7 to 1
  straight: 5 to 1
  three_of_a_kind: 3 to 1
  two_pair: 2 to 1
  pair: 1 to 1
  ace_king: 1 to 1
