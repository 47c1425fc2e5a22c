name: everything
extends: caribbean-stud-progressive
seats: 3
max_payout: 15
exchange: {fees: {1: 1, 2: 2}, forces_bet: [2]}
side_bets:
  five_plus_one: {stake: {min: 1, max: 10}, pays: {royal_flush: 1000, straight_flush: 200, four_of_a_kind: 100, full_house: 20, flush: 15, straight: 10, three_of_a_kind: 7}}
  jackpot: {prizes: {straight: 40, three_of_a_kind: 30, two_pair: 20, pair: 1%}}
paytable:
  name: halves
  pays: {royal_flush: 100, straight_flush: 50, four_of_a_kind: 20, full_house: 7, flush: 5, straight: 4,
         three_of_a_kind: 3, two_pair: 2, pair: 4 to 3, high_card: 1}
