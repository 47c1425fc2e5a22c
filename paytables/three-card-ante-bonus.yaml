# The bonus on the Ante in Three Card Poker. Below a straight there is none.
# A hand gets the highest line that it reaches.
format: 1
name: three-card-ante-bonus
ranking: three_card
pays:
  straight_flush: 5 to 1
  three_of_a_kind: 4 to 1
  straight: 1 to 1
