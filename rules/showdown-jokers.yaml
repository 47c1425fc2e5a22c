# A joker stands for whichever card makes the best hand. Five aces is the highest.
format: 1
name: showdown-jokers
description: A showdown with five cards each and two jokers
extends: showdown-five
deck: {jokers: 2}             # add wild_ranks: [2] to make the deuces wild too
