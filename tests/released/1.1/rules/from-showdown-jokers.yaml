name: ours
extends: showdown-jokers
