# Caribbean stud with 53 cards. The joker stands for whichever card makes the best hand.
format: 1
name: caribbean-joker
description: Caribbean stud with one joker
extends: caribbean-stud
deck: {jokers: 1}
paytable: joker               # a deck with wild cards needs a pay for five of a kind
