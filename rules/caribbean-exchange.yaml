# Caribbean poker in which a seat may buy five new cards, once, before it bets or folds.
format: 1
name: caribbean-exchange
description: Caribbean poker with an exchange of all five cards for one Ante
game: caribbean
paytable: standard            # a shipped name, a file, or the table written in place
currency: USD
seats: 4                      # five seats that all exchange would need 55 cards
ante: {min: 5, max: 500}
bet_multiple: 2               # the Bet, in Antes
dealer_qualifies: ace_king    # with Ace-King or better; or pair
exchange:
  fees: {5: 1}                # cards exchanged: fee in Antes
  forces_bet: []              # exchanges of this many cards leave no fold
deck: {decks: 1, jokers: 0, wild_ranks: []}
max_payout: none              # the most that one hand's Bet can win
timeout: {seconds: 60, action: fold}
