# What each wager that rides wins in Let It Ride. Below a pair of tens it loses.
# A hand gets the highest line that it reaches.
format: 1
name: let-it-ride-pays
ranking: five_card
pays:
  royal_flush: 1000 to 1
  straight_flush: 200 to 1
  four_of_a_kind: 50 to 1
  full_house: 11 to 1
  flush: 8 to 1
  straight: 5 to 1
  three_of_a_kind: 3 to 1
  two_pair: 2 to 1
  pair_of_tens: 1 to 1
