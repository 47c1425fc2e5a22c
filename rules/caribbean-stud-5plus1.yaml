# Caribbean stud with a side bet on the best five of the seat's cards and the dealer's upcard.
format: 1
name: caribbean-stud-5plus1
description: Caribbean stud with a higher paytable and the 5+1 bet
extends: caribbean-stud
paytable: generous
side_bets:
  five_plus_one:
    stake: {min: 1, max: 100}
    pays:                     # whether the seat folds, loses or wins
      royal_flush: 1000 to 1
      straight_flush: 200 to 1
      four_of_a_kind: 100 to 1
      full_house: 20 to 1
      flush: 15 to 1
      straight: 10 to 1
      three_of_a_kind: 7 to 1
