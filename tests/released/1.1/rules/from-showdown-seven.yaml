name: ours
extends: showdown-seven
