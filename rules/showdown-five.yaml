# Players against each other: each antes, then calls or folds, and the best hand takes the pot.
format: 1
name: showdown-five
description: A showdown with five cards each
game: showdown
currency: USD
seats: 7
ante: {min: 5, max: 500}
cards: 5                      # dealt to each seat
call_multiple: 2              # the call, in Antes
deck: {decks: 1, jokers: 0, wild_ranks: []}
timeout: {seconds: 60, action: fold}
