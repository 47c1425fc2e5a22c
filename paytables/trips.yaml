# A side bet on a seat's final hand in hold'em. Below three of a kind it loses.
# A hand gets the highest line that it reaches.
format: 1
name: trips
ranking: five_card
pays:
  royal_flush: 50 to 1
  straight_flush: 40 to 1
  four_of_a_kind: 30 to 1
  full_house: 8 to 1
  flush: 6 to 1
  straight: 5 to 1
  three_of_a_kind: 3 to 1
