# What each wager wins in Mississippi Stud. Below a pair of sixes it loses.
# A hand gets the highest line that it reaches.
format: 1
name: mississippi-stud-pays
ranking: five_card
pays:
  royal_flush: 500 to 1
  straight_flush: 100 to 1
  four_of_a_kind: 40 to 1
  full_house: 10 to 1
  flush: 6 to 1
  straight: 4 to 1
  three_of_a_kind: 3 to 1
  two_pair: 2 to 1
  pair_of_jacks: 1 to 1
  pair_of_sixes: push
