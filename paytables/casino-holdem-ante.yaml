# What the Ante wins in Casino Hold'em.
# A hand gets the highest line that it reaches.
format: 1
name: casino-holdem-ante
ranking: five_card
pays:
  royal_flush: 100 to 1
  straight_flush: 20 to 1
  four_of_a_kind: 10 to 1
  full_house: 3 to 1
  flush: 2 to 1
  high_card: 1 to 1
