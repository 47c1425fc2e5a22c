# What the Blind wins in Ultimate Texas Hold'em. A win below a straight pushes.
# A hand gets the highest line that it reaches.
format: 1
name: ultimate-blind
ranking: five_card
pays:
  royal_flush: 500 to 1
  straight_flush: 50 to 1
  four_of_a_kind: 10 to 1
  full_house: 3 to 1
  flush: 3 to 2
  straight: 1 to 1
