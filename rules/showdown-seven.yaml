# A showdown with seven cards each. The best five count, and a sixth never breaks a tie.
format: 1
name: showdown-seven
description: A showdown with the best five of seven cards
extends: showdown-five
cards: 7
