name: vip
pays:
  royal_flush: 200 to 1
  straight_flush: 50 to 1
  four_of_a_kind: 20 to 1
  full_house: 7 to 1
  flush: 5 to 1
  straight: 4 to 1
  three_of_a_kind: 3 to 1
  two_pair: 2 to 1
  pair: 1 to 1
  high_card: 1 to 1
