
name: lively-board
extends: ultimate-texas-holdem
max_payout: 40
side_bets:
  jackpot:
    meter: main
    stake: 1
    cards: {seat: 2, board: 3}
    contribution: 41.07%
    reserve: 12.345%
    reset: 300
    prizes: {royal_flush: 100%, straight_flush: 100%, four_of_a_kind: 100%, full_house: 100%, flush: 100%,
             straight: 100%, three_of_a_kind: 100%, two_pair: 100%, pair: 2}
    envy: {three_of_a_kind: 7, two_pair: 5, pair: 1}
