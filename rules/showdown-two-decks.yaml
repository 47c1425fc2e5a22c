# Two decks shuffled together: five of a kind is possible, and kickers decide between equal trips.
format: 1
name: showdown-two-decks
description: A showdown with five cards each, from two decks
extends: showdown-five
deck: {decks: 2}
