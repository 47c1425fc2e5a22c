# The version of this file format.
format: 1

# What the variant is called. It is not inherited.
name: copied

# A sentence about the game, which players may see. It is not inherited.
description: Caribbean stud with a progressive jackpot and a cap

# Which game is dealt. It comes from extends, if that is given.
game: caribbean

# An ISO 4217 code, which sets the decimals. A file that changes it must restate every amount that
# it would inherit.
currency: USD

# The most players in a round; a showdown needs two. If no file says, as many as the deck can serve.
seats: 7

# The table's limits for the Ante.
ante: {min: 5.00, max: 100.00}

# The cards, which are shuffled for every round.
deck: {decks: 1, jokers: 0, wild_ranks: []}

# What happens to a seat that does not decide in time. With none, the table waits.
timeout: {seconds: 60, action: fold}

# Caribbean: the Bet, in Antes.
bet_multiple: 2

# Caribbean: the lowest hand with which the dealer plays.
dealer_qualifies: ace_king

# Caribbean: lets a seat buy new cards, once.
exchange: none

# Caribbean: the most that one hand's Bet can win. The Ante and side bets are outside it.
max_payout: 5000.00

# Caribbean: a shipped name, a path relative to this file, or the table written in place. It is
# replaced whole.
paytable:
  name: standard
  pays:
    royal_flush: 100 to 1
    straight_flush: 50 to 1
    four_of_a_kind: 20 to 1
    full_house: 7 to 1
    flush: 5 to 1
    straight: 4 to 1
    three_of_a_kind: 3 to 1
    two_pair: 2 to 1
    pair: 1 to 1
    high_card: 1 to 1

# Bets beside the Ante, under names of your own. The names jackpot and five_plus_one have their own
# meaning.
side_bets:
  jackpot:
    meter: main
    stake: 1.00
    contribution: 70%
    reset: 10000.00
    prizes:
      royal_flush: 100%
      straight_flush: 10%
      four_of_a_kind: 500.00
      full_house: 100.00
      flush: 50.00
