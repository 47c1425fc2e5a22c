# The classic game: five cards each against the dealer, then bet or fold.
format: 1
name: caribbean-stud
description: Caribbean stud for seven seats, with no exchange
game: caribbean
paytable: standard            # a shipped name, a file, or the table written in place
currency: USD
seats: 7
ante: {min: 5, max: 500}
bet_multiple: 2               # the Bet, in Antes
dealer_qualifies: ace_king    # with Ace-King or better; or pair
exchange: none
deck: {decks: 1, jokers: 0, wild_ranks: []}
max_payout: none              # the most that one hand's Bet can win
timeout: {seconds: 60, action: fold}
