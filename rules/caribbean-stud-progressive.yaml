# Caribbean stud with a jackpot bet, judged on the five cards first dealt.
format: 1
name: caribbean-stud-progressive
description: Caribbean stud with a progressive jackpot and a cap
extends: caribbean-stud
ante: {min: 5, max: 100}
max_payout: 5000              # limits what the Bet wins; the Ante and the jackpot are outside it
side_bets:
  jackpot:
    meter: main               # tables that name the same meter, in the same currency, share it
    stake: 1                  # spent, win or lose
    contribution: 70%         # of each stake goes to the meter
    reset: 10000              # the house seeds the meter with this, at first and after a royal flush
    prizes:                   # an amount, or a share of the meter
      royal_flush: 100%
      straight_flush: 10%
      four_of_a_kind: 500
      full_house: 100
      flush: 50
