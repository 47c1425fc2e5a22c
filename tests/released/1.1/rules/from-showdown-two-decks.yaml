name: ours
extends: showdown-two-decks
